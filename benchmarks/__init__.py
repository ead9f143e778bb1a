"""Speed and memory, each beside something else measured in the same run."""
