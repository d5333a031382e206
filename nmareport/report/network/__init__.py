"""The shape of the evidence, and its zero cells."""
