"""The tree-sitter graph of definitions and references."""
