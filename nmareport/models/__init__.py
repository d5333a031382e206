"""The contrast-based and arm-based models: the data that Stan needs, their posteriors, and their checks."""
