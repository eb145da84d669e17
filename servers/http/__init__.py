"""The HTTP front: routes, identity, the chat page and the widget. It holds no bot state."""
