"""Sources of candidate patches, behind one protocol."""
