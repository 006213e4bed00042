"""From a program and its scene file to a drawing that the renderer can make."""
