"""Ranks suspects and packs them into a token budget."""
