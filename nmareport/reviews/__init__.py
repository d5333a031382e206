"""A whole review: every outcome and planned variant of a review.toml, in one report."""
