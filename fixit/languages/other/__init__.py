"""Commands that no language knows: their tools, their JUnit reports and their output."""
