"""Boxes, outlines and masks: their geometry, and how visible the water leaves each object."""
