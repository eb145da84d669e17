"""Checking a bot against its own conversation tests and sample inputs."""
