"""Sentence and client record in, reply out."""
