"""The calls that a turn may make to the world. Each blocks, for a limited time."""
