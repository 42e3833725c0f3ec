"""The studies. Each takes a `Lineup` of score tables and returns the tables and figures of a report."""
