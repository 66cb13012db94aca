"""What cheating looks like in Python: one module for each kind, by where it is found."""
