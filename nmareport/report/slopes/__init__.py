"""Whether the effects change with the size of the trials, or with a covariate."""
