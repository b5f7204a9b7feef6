"""The dataset format, which docs/format.md describes: its writer and its reader."""
