"""The place for collecting human ratings; it never imports torch."""
