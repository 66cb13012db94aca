"""Reads the edits in a model's reply, and turns them into changes to a tree."""
