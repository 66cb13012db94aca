"""Repair with no model: try small edits at the suspects, likeliest first."""
