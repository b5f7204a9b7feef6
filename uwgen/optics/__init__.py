"""Water, light and cameras, in plain NumPy."""
