"""Python in CI: its commands, and an image to run them in."""
