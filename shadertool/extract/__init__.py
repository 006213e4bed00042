"""Finds shaders in files, pages, scripts and Markdown, and maps their offsets back."""
