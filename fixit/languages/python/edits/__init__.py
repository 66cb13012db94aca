"""Python's table of small edits."""
