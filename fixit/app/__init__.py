"""Wires the parts together: intake, then repair, then delivery."""
