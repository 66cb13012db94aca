"""Exact repairs for names that lead nowhere."""
