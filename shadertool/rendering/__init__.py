"""Draws programs, in a worker process, and compares pictures."""
