"""One reader for each file format, listed in `formats`. Each gives a Table."""
