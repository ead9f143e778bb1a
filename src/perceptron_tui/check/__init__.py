"""Whether the weights that a user's program printed are right."""
