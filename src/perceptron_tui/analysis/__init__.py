"""What can be worked out about data and runs: separability, stories, plots, traces."""
