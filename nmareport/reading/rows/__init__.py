"""Step 4: from one outcome's records to an entry for each arm, with its study and treatment named."""
