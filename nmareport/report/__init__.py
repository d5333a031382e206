"""Figures, wording, HTML, PDF and exports. Computes no posterior statistics."""
