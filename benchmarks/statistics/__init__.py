"""Statistics on plain arrays, in which higher is always better. An undefined value is NaN."""
