"""Direct against indirect evidence."""
