"""Step 2: whatever the proposal leaves in doubt becomes a question, whose answer is an ordinary setting."""
