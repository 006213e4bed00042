"""Finds snippets of GLSL in files, pages, scripts and Markdown."""
