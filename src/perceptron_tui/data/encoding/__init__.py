"""Turning a table's numbers, categories and words into named features, and back."""
