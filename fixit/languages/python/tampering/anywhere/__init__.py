"""Signs of cheating that count in source and in test code alike."""
