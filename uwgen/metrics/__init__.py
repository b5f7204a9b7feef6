"""Scores of images, in NumPy."""
