"""Finds a Python project's environment and runs its tests in a sandbox."""
