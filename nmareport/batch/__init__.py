"""Many networks in one run, with their agreement pooled."""
