"""Files and arrays to a Dataset, and text back out."""
