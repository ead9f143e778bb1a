"""Whether training can converge, and which rows are in the way."""
