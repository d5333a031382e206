"""The contrast-based and arm-based models: a network in, Stan data out; draws in, quantities out."""
