"""Pairwise accuracy with ties, and exact tie calibration (Deutsch, Foster and Freitag 2023)."""

import numpy as np

from benchmarks.statistics.bootstrap import Bootstrap, Resampled, ratio
from benchmarks.statistics.ranking import Ranking

MOST_PAIRS = 12_500_000  # all pairs of 5,000 rows


def count_pairs(groups: np.ndarray) -> int:
    sizes = np.bincount(groups)
    return int((sizes * (sizes - 1) // 2).sum())


class Pairs:
    """All pairs of rows in each group. A pair is right if the scores order or tie it as the gold does."""

    def __init__(self, gold: np.ndarray, groups: np.ndarray) -> None:
        self._ranked = ranked = Ranking(gold, groups)
        position = np.arange(len(gold))
        later = np.cumsum(ranked.sizes)[groups[ranked.order]] - 1 - position
        second = np.arange(later.sum()) - np.repeat(np.cumsum(later) - later - position - 1, later)
        self._worse, self._better = np.repeat(ranked.order, later), ranked.order[second]
        self._tied = gold[self._worse] == gold[self._better]
        self._ordered_pairs = ranked.sizes * (ranked.sizes - 1)

    def best_threshold(self, scores: np.ndarray) -> float:
        """The least difference up to which scores should tie, for the best mean accuracy over groups."""
        lead = scores[self._better] - scores[self._worse]
        gap = np.abs(lead)
        # Tying a pair wins it if the gold ties it, and loses it if it was ordered rightly.
        changed = np.flatnonzero(
            (self._tied | (lead > 0)) & (gap > 0) & (gap <= gap[self._tied].max(initial=0))
        )
        changed = changed[np.argsort(gap[changed])]
        gap = np.concatenate([[0], gap[changed]])
        worth = (
            np.where(self._tied[changed], 1, -1)
            / self._ordered_pairs[self._ranked.groups[self._worse[changed]]]
        )
        gain = np.concatenate([[0], np.cumsum(worth)])
        gain[:-1][gap[:-1] == gap[1:]] = -np.inf  # Equal gaps become ties together.
        rounding = 1e-3 / self._ordered_pairs.max()
        return float(gap[np.argmax(gain >= gain.max() - rounding)])

    def right_pairs(self, scores: np.ndarray, threshold: float) -> np.ndarray:
        """For each row, how many of its pairs are right."""
        lead = scores[self._better] - scores[self._worse]
        right = np.where(self._tied, np.abs(lead) <= threshold, lead > threshold) * 1.0
        return np.bincount(self._worse, right, len(scores)) + np.bincount(self._better, right, len(scores))

    def accuracy(self, scores: np.ndarray, thresholds: np.ndarray, bootstrap: Bootstrap) -> Resampled:
        """For each scorer, at its threshold. The groups are the source segments, or there is only one."""
        right = np.array([self.right_pairs(*scorer) for scorer in zip(scores, thresholds, strict=True)])
        by_group = ratio(np.array([self._ranked.total(row) for row in right]), self._ordered_pairs)
        if by_group.shape[1] > 1:
            return bootstrap.mean_of_segments(by_group)
        influence = 2 * (right - right.mean(axis=1, keepdims=True)) / self._ordered_pairs
        linear = bootstrap.first_order(by_group[:, 0], influence)
        return Resampled(linear.value, linear.draws.clip(0, 1))
