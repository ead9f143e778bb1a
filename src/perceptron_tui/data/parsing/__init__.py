"""What text means: bytes as lines, lines as cells, and cells as numbers or dates."""
