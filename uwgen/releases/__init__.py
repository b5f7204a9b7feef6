"""Releases: a dataset without its images, from which anyone with the sources can rebuild it."""
