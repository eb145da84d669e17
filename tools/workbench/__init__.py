"""A local page on which a botmaster goes from an unanswered input to a saved rule."""
