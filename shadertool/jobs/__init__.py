"""The jobs of `port`, `render` and `test`, which join the workers together."""
