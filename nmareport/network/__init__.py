"""The network of trials, and what it can estimate."""
