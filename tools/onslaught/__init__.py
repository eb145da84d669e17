"""Replaying a log through a bot, to find what is unanswered and what a change would do."""
