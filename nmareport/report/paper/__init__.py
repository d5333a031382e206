"""The text for the paper."""
