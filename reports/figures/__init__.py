"""Figures: a file for each kind of panel, and `canvas`, which arranges them. Lengths are in points."""
