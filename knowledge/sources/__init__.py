"""Finding and decoding a bot's files: its rules, settings and tables."""
