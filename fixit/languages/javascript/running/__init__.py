"""Running JavaScript and TypeScript tests."""
