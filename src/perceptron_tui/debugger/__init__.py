"""Position in the run, breakpoints, edits and saved state. Knows no terminal."""
