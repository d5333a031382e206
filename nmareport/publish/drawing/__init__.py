"""The kit that every figure is drawn with."""
