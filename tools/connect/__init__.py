"""Puts a bot on a chat network: one loop, and an adapter for each network. See docs/connect.md."""
