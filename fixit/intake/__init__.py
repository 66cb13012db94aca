"""Turns a log into failures and a command."""
