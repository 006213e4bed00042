"""Ports shaders as the page assembles them, and carries each edit back to its piece."""
