"""One reader per file format. Each gives a Table."""
