"""From rated translations to score tables: public sets, users' tables, and scorers run on the spot."""

from benchmarks.evaluation.user_run import evaluate

__all__ = ["evaluate"]
