"""The tables of results. Each file has a table's typed row, and the rules that fill it."""
