"""Bias and coverage of each prior, on simulated networks."""
