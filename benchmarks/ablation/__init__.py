"""Measures `canmt-plus`, part by part, for docs/canmt-plus.md."""
