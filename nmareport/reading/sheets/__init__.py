"""Step 3: from rows of text to a sheet: its headers, its records, and the outcomes that they hold."""
