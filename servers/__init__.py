"""Processes and sockets: the supervisor, HTTP, AITP, the pump loops and the chat page."""
