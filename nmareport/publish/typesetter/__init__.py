"""A program that turns HTML into tagged PDF/A-3. It reads a `Job` from standard input, and prints the PDF."""
