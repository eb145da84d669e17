"""Acting on a server, or on what it has stored, from another process."""
