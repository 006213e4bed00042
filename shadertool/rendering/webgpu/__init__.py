"""Draws a WGSL port through wgpu, in the scenes and with the values that OpenGL gets."""
