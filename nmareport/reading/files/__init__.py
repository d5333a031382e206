"""Turns a file or a DataFrame into rows of text."""
