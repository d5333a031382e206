"""Chains, fits, convergence, and summaries of weighted draws."""
