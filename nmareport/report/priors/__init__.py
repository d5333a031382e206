"""The priors themselves: in the report, and in `nmareport priors`."""
