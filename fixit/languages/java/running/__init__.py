"""Runs the tests of Maven and Gradle projects."""
