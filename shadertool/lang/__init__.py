"""GLSL as tables: types, built-ins and reserved words per version and extension."""
