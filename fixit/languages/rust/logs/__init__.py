"""What Rust's tools print."""
