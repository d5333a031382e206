"""Verdicts, agreement, dominance, ranks and tipping points: arrays in, data out, no prose."""
