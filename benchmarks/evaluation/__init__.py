"""From rated translations to score tables: public sets, users' tables, and scorers run on the spot."""
