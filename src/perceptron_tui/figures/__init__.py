"""Figures and animations of a run, drawn with matplotlib."""
