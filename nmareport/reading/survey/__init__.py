"""Step 1: the survey finds the tables, and proposes what their columns and rows hold."""
