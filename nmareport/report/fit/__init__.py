"""Deviance and DIC."""
