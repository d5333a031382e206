"""Turns posteriors into the tables of docs/output.md."""
