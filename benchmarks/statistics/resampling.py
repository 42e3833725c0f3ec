"""Seeded resampling. Draws come as matrices, so that a statistic of sums costs one matrix product."""

import warnings
from collections.abc import Iterator

import numpy as np

_CELLS_PER_CHUNK = 2_000_000


def bootstrap_counts(units: int, resamples: int, seed: int) -> Iterator[np.ndarray]:
    """Chunks of shape (draws, units): how often each unit is in each draw with replacement."""
    generator = np.random.default_rng(seed)
    for draws in _chunk_sizes(units, resamples):
        drawn = generator.integers(units, size=(draws, units)) + units * np.arange(draws)[:, None]
        yield np.bincount(drawn.ravel(), minlength=draws * units).reshape(draws, units).astype(np.float64)


def swap_masks(units: int, resamples: int, seed: int) -> Iterator[np.ndarray]:
    """Chunks of shape (draws, units): 1 where a paired permutation test swaps the unit's two sides."""
    generator = np.random.default_rng(seed)
    for draws in _chunk_sizes(units, resamples):
        yield generator.integers(2, size=(draws, units), dtype=np.bool_).astype(np.float64)


def percentile_interval(samples: np.ndarray, axis: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The central 95% of the draws in which the statistic is defined."""
    percentile = np.nanpercentile if np.isnan(samples).any() else np.percentile
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice")
        low, high = percentile(samples, [2.5, 97.5], axis=axis)
    return low, high


def permutation_p_value(null: np.ndarray, observed: np.ndarray | float) -> np.ndarray:
    """One-sided, with draws along axis 0. The observed arrangement counts as a draw, so p is never 0."""
    # A draw that equals the observed value must count, though it was summed in another order.
    reached = null >= observed - 1e-9 * np.maximum(np.abs(observed), 1e-3)
    return np.where(np.isnan(observed), np.nan, (1 + reached.sum(axis=0)) / (1 + len(null)))


def _chunk_sizes(units: int, resamples: int) -> Iterator[int]:
    size = max(1, _CELLS_PER_CHUNK // units)
    for done in range(0, resamples, size):
        yield min(size, resamples - done)
