"""The report of one analysis. A topic has a folder for its content, figures, words and template."""
