"""The lowerings. Each removes from the tree one thing that WGSL lacks."""
