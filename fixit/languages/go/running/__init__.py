"""Running a Go project's tests."""
