"""HTML to tagged PDF/A-3, as a program: a `Job` on standard input, and the PDF on standard output.

`pictures` and `floating` reach into WeasyPrint, which is why its version is capped.
"""
