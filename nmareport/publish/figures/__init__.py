"""The style that all figures share, a few helpers for Matplotlib, and the files that a figure is saved as."""
