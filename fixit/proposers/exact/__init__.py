"""Repairs for which the error, the code and its history leave one answer."""
