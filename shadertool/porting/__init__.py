"""Rewrites GLSL ES 1.00 as 330 or 300 es, by editing its text."""
