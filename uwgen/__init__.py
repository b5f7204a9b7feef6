"""Seeded, physically based underwater training data from RGB-D scenes."""

__version__ = "0.1.0"
