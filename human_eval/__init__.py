"""Collects human ratings, and measures how far the raters agree. Never imports torch."""
