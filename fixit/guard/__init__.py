"""Judges a patch before it runs: accept, needs review or reject."""
