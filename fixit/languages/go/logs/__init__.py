"""What Go's tools print."""
