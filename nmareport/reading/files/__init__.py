"""Step 1: from a file or a DataFrame to rows of text."""
