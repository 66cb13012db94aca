"""What Python's test runners, checkers and installers print."""
