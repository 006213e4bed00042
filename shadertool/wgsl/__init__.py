"""Writes a program as one WGSL module, from the checked tree of each stage."""
