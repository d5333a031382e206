"""The data as read."""
