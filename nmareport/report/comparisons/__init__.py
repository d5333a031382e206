"""Every comparison, and every prior's call on it."""
