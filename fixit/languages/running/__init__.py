"""Runs a project's command. Each language's own `running` adds a harness to this."""
