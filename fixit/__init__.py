"""Red build in; a proven fix, or an honest diagnosis, out."""
