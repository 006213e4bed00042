"""Runs a page in a real browser, and records what it does with WebGL. See docs/running.md."""
