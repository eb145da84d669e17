"""The built-in machine judge: it asks in English, and decides from the transcript alone."""
