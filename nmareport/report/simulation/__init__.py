"""The report of a simulation study."""
