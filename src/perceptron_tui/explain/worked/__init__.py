"""An answer key: a run written out as a student would work it."""
