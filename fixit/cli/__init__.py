"""Commands and terminal output. Renders events; decides nothing."""
