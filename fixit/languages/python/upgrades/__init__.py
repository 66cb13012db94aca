"""Reads the versions that a project asks for, and the packages that it has installed."""
