"""Text in, sentences of words out."""
