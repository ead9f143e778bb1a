"""One short file for each learning rule: its maths and nothing else."""
