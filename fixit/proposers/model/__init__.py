"""Asks a model for the edit, with the evidence already in front of it."""
