"""What written tokens show with no tree: in broken text, in macros, and in every `#if` branch."""
