"""The sentences that come from the numbers, as plain text for the report, the paper and the terminal."""
