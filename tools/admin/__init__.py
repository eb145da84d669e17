"""What an operator does with stored conversations, clients and lessons."""
