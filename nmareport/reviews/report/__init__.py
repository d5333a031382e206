"""The one report of a review."""
