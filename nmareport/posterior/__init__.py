"""Summaries and diagnostics of weighted draws, on plain arrays."""
