"""What a bot knows: its sources and settings, client records and their stores."""
