"""Compiling a bot, and its compiled form."""
