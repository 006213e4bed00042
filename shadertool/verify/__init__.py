"""Holds pictures against each other: a port against its original, a drawing against its golden."""
