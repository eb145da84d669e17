"""Talking to a bot at a terminal or through a pipe."""
