"""Source files, spans, edits and diagnostics. Knows no GLSL."""
