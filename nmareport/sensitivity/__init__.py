"""Verdicts, agreement, dominance and tipping points."""
