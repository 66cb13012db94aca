"""Reads source with tree-sitter, for every language but Python."""
