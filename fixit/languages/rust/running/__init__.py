"""Running a Rust project's tests."""
