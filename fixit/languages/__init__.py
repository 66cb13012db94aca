"""One package per ecosystem. Nothing outside this package names a language."""
