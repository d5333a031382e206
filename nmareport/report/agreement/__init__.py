"""Each prior's widths and medians beside the reference prior's."""
