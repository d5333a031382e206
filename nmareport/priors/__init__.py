"""The priors on heterogeneity. Each one's id, label and density are defined once, here."""
