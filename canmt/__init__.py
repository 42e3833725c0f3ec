"""Machine translation that knows its own quality."""
