"""One file for each table: its typed row, its rule and its builder."""
