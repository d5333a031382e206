"""One file for each kind of outcome, and the scales on which they are reported."""
