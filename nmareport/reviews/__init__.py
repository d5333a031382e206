"""A whole review: every outcome in the extraction file, and the planned sensitivity analyses."""
