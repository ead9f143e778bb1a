"""A position in a run, the ways to move it, and what there is to see there."""
