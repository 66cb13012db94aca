"""What the log formats in each language's own `logs` are made of."""
