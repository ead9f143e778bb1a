"""Scores and predictions in the user's numbers, and the file that a model is saved in."""
