"""Command-line flags, and the settings that they make."""
