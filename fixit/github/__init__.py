"""GitHub: its REST API, and what an Actions job is told about itself."""
