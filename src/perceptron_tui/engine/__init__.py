"""The rule, the scan loop, the generator and the history."""
