"""RGB-D sources and photographs: recognising them, and reading them as scenes in metres."""
