"""The small edits that a search tries: the shape of a table, and the rows that languages share."""
