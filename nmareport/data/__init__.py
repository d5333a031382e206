"""Reading and checking a network of trials."""
