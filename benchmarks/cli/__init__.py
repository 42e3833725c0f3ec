"""The commands that turn scores into tables and reports."""
