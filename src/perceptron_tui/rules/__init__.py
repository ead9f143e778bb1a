"""One short file for each learning rule: its update, and the terms that explain it."""
