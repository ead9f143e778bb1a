"""Tables with a row to a line: their separator, what stands above the rows, and the rows."""
