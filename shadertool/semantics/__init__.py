"""Names, types and constants, kept in side tables. The tree never changes."""
