"""Scores, predictions and parameters in the user's numbers, whichever way they were learnt."""
