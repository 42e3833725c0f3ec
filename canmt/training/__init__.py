"""Trains a CANMT model, or the plain Transformer, from parallel text."""
