"""Finding what a message says: its values, the slots that they are for, and what it asks."""
