"""What Dinah knows of English words."""
