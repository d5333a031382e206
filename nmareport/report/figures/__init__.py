"""The figures, in one style. They take plain tables and return matplotlib figures."""
