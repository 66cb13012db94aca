"""What every inspector shares, and the one that tree-sitter languages fill in with a `Dialect`."""
