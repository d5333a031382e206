"""Step 5: from entries to arms, with their numbers read and checked."""
