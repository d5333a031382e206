"""What the data and the priors each say of tau."""
