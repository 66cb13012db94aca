"""Triage, the loop, the progress gate, budgets and the proof."""
