"""What all of a server's processes use."""
