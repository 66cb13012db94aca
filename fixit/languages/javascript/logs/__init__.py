"""What JavaScript's test runners, checkers and installers print."""
