"""Options in, text or JSON out."""
