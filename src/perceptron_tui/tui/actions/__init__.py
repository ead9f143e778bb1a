"""What the keys do, beyond moving through the run."""
