"""Step 2: from a row of headers to the columns of each arm. No value is consulted."""
