"""What it takes to repeat the run."""
