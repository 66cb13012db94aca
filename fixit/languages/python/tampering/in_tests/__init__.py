"""Edits to test code. One that asks less is rejected, and most others need review."""
