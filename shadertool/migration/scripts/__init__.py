"""The edits that the scripts of a page need for WebGL 2, one module for each kind."""
