"""Plans the edits that move a page to WebGL 2, and has a browser prove them."""
