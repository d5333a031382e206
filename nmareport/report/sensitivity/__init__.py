"""Which conclusions depend on the prior, and by how much."""
