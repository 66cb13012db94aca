"""Records test results from inside the project's own interpreter, Python 3.8 or newer.

This package is copied into each sandbox as `fixit_recorder`. It imports nothing from fixit, and it
finds its orders and its output folders beside itself, because wrappers drop variables.
"""
