"""What cheating looks like in Python: one module for each kind."""
