"""From text to tree: paste repair, lexer, preprocessor, parser and error recovery."""
