"""Orders values within groups, and counts over all pairs of rows without forming them."""

import numpy as np


class Ranking:
    """`groups` numbers each row's group from 0, without gaps. Only exactly equal values tie."""

    def __init__(self, values: np.ndarray, groups: np.ndarray) -> None:
        self.values, self.groups = values, groups
        by_value = np.argsort(values)
        self.order = by_value[_stable_order(groups[by_value])]
        self._runs = _Runs(groups[self.order], values[self.order])
        self.sizes = np.bincount(groups)
        self.ties = self._unsorted(np.diff(self._runs.tie_edges)[self._runs.tie])  # the row itself included
        ties_before_group = np.searchsorted(self._runs.tie_edges, self._runs.block_edges)
        self.distinct = np.diff(ties_before_group)
        self.dense = self._unsorted(self._runs.tie) - ties_before_group[groups]

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum in each group."""
        return np.bincount(self.groups, values, minlength=len(self.sizes))

    def signed_sums(self, weights: np.ndarray | None = None) -> np.ndarray:
        """For each row i, the sum over its group of weight_j * sign(value_i - value_j).

        Without weights, that is twice the row's mid-rank, centred.
        """
        return self._unsorted(self._runs.signed_sums(None if weights is None else weights[self.order]))

    def concordance(self, other: "Ranking") -> np.ndarray:
        """For each row, its concordant pairs less its discordant ones, in O(n log n).

        A pair is counted at the highest bit in which its two ranks in `other` differ.
        """
        groups, own, ranks = self.groups[self.order], self.dense[self.order], other.dense[self.order]
        bits = int(ranks.max()).bit_length()
        counts = np.zeros(len(ranks))
        for bit in range(bits):
            blocks = (groups << (bits - bit - 1)) | (ranks >> (bit + 1))
            order = _stable_order(blocks)
            runs = _Runs(blocks[order], own[order])
            side = ((ranks[order] >> bit) & 1) - 0.5
            counts[order] += side * runs.signed_sums(None) - runs.signed_sums(side)
        return self._unsorted(counts)

    def _unsorted(self, values: np.ndarray) -> np.ndarray:
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored


class _Runs:
    """The blocks, and the runs of tied values within them, of rows sorted by block and then value."""

    def __init__(self, blocks: np.ndarray, values: np.ndarray) -> None:
        new_block = np.concatenate([[True], blocks[1:] != blocks[:-1], [True]])
        new_tie = new_block.copy()
        new_tie[1:-1] |= values[1:] != values[:-1]
        self.block_edges, self.tie_edges = np.flatnonzero(new_block), np.flatnonzero(new_tie)
        self.block, self.tie = np.cumsum(new_block[:-1]) - 1, np.cumsum(new_tie[:-1]) - 1

    def signed_sums(self, weights: np.ndarray | None) -> np.ndarray:
        ties, blocks = self.tie_edges, self.block_edges
        if weights is not None:
            before = np.concatenate([[0], np.cumsum(weights)])
            ties, blocks = before[ties], before[blocks]
        return (ties[:-1] + ties[1:])[self.tie] - (blocks[:-1] + blocks[1:])[self.block]


def _stable_order(codes: np.ndarray) -> np.ndarray:
    # NumPy sorts 16-bit keys by radix, in linear time.
    return np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
