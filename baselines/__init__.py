"""Scorers that CANMT is compared with, one adapter a file."""
