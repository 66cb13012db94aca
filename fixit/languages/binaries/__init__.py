"""What languages share whose build tool compiles the tests into programs, and starts those.

The tool is told to start each through a launcher script, which records the run in the exchange.
"""
