"""The inspector that tree-sitter languages share. Each brings a `Dialect`."""
