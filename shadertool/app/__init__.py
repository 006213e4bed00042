"""The user's application: its description, its build, its runs, and the way back to its sources."""
