"""The proof of a port: it compiles, and draws what the original draws."""
