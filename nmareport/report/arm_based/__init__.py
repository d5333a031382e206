"""The arm-based model. It exists for odds ratios only, so this folder alone names its measures."""
