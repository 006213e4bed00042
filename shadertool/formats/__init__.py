"""What a file or a text holds, told from its name and its look, with no parser."""
