"""Runs the project's own formatters, linters and generators in their fix modes."""
