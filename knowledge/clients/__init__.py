"""What is kept about clients, and the interface to the store that keeps it."""
