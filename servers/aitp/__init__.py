"""The AITP server: it takes turns from sockets and routes each client to one pump pair."""
