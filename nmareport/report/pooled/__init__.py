"""The report over all networks of a batch."""
