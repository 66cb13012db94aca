"""Python source as the rules see it: its units, and what their names and constants stand for."""
