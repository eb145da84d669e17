"""Turing and meta-Turing contests between people and machines. See docs/arena.md."""
