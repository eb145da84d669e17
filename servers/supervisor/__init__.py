"""The supervisor. It forks all its life, so it never holds a thread, an event loop or SQLite."""
