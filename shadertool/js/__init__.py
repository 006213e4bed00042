"""What a script does: its values, flows, names and imports."""
