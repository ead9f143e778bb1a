"""The data, options and edits of a run: opening it, saving it and repeating it."""
