"""Source that recognises the tests, or knows their answers."""
