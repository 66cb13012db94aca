"""Stored runs and their journals."""
