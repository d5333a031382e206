"""Step 3: the chosen columns are read as arms, and their numbers are checked. No header is interpreted here."""
