"""Lints: shaders that compile, and then misbehave. A module here is found without being listed."""
