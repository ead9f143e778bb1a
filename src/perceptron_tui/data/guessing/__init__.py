"""Which column is the label, and which are ids."""
