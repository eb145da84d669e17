"""Drafting reductions that send unanswered inputs to answers that the bot already has."""
