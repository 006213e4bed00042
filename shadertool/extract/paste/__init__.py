"""Finds what pasting does to the tags of a page and to a script."""
