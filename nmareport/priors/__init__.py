"""Each prior once: its id, label and density."""
