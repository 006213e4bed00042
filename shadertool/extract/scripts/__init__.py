"""Finds the snippets in the strings of a script, and which of them go together."""
