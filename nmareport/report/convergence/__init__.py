"""How the posteriors were computed, and whether they can be trusted."""
