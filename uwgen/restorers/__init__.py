"""Restoring photographs and scoring the results, with no need of torch."""
