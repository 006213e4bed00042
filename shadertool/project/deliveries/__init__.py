"""Where scripts send their shaders, and what they do to an engine's own."""
