"""Rows that training has not seen: held out, in another file, or in arrays."""
