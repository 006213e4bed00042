"""What an editor asks about a place in a shader. Knows nothing of the protocol."""
