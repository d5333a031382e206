"""The primary analysis: relative and absolute effects."""
