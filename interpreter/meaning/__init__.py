"""Matching by meaning: choosing among the examples that a bot's author wrote."""
