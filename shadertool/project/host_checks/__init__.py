"""What an engine refuses or leaves unset in a shader, though the text alone compiles."""
