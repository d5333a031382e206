"""Risk of bias, and the concerns that bear on the certainty of the evidence."""
