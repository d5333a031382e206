"""The ranking, and whether the prior changes it."""
