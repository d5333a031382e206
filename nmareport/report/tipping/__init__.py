"""The values of tau at which a call changes."""
