"""Turns a report's sections into HTML, PDF, Word and Excel files, and writes the output folder."""
