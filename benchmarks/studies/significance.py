"""Which differences between scorers are more than chance, and the rank clusters that follow."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from benchmarks.statistics.multiple import rank_clusters
from benchmarks.statistics.significance import ALPHA, FEWEST_ROWS, PValues, perm_both, perm_segments, williams
from benchmarks.studies.cells import estimate_of
from benchmarks.studies.lineup import Lineup
from benchmarks.studies.sample import Sample, UnsupportedError
from reports.model import Block, Cell, Column, Entry, Estimate, Intervals, Matrix

TEST_COLUMNS = ("dataset", "higher", "lower", "test", "p_one_sided", "p_adjusted")
_RULE = (
    "One scorer beats another if both permutation tests say so at 5%: PERM-BOTH, which swaps single rows, "
    "and the same test swapping whole source segments. A new rank starts with the first scorer that one of "
    "the rank above beats. The tests are two-sided and corrected for all pairs of scorers on the data set."
)


@dataclass(frozen=True)
class Tests:
    """Over `sample.compared`, in its order."""

    williams: PValues
    rows: PValues
    segments: PValues

    @property
    def p(self) -> np.ndarray:
        return np.maximum(self.rows.adjusted, self.segments.adjusted)

    @property
    def ranks(self) -> list[int]:
        return rank_clusters(self.p <= ALPHA)


_tested: WeakKeyDictionary[Sample, Tests] = WeakKeyDictionary()


def tests_of(sample: Sample) -> Tests:
    sample.require(rows=FEWEST_ROWS)
    if len(sample.compared) < 2:
        raise UnsupportedError("there is only one scorer to compare")
    if sample not in _tested:
        gold, scores = sample.gold, sample.scores[sample.compared]
        rows = segments = perm_both(gold, scores, sample.resamples, sample.seed)
        if sample.bootstrap.units < len(sample):
            segments = perm_segments(gold, scores, sample.resamples, sample.bootstrap)
        _tested[sample] = Tests(williams(gold, scores), rows, segments)
    return _tested[sample]


def pair_rows(sample: Sample) -> list[dict[str, Any]]:
    """Every test of every pair, as TEST_COLUMNS; none if the data supports no test."""
    try:
        tests = tests_of(sample)
    except UnsupportedError:
        return []
    named = {"williams": tests.williams, "perm_both": tests.rows, "perm_segments": tests.segments}
    names = [sample.columns[i].name for i in sample.compared]
    rows = [
        (sample.name, names[i], names[j], test, float(p.one_sided[i, j]), float(p.adjusted[i, j]))
        for i, j in combinations(range(len(names)), 2)
        for test, p in named.items()
    ]
    return [dict(zip(TEST_COLUMNS, row, strict=True)) for row in rows]


def significance(lineup: Lineup) -> list[Block]:
    found, left_out = lineup.each("Significance testing", tests_of)
    featured = [sample for sample in lineup.featured if sample in found]
    blocks = lineup.figure(
        "ranks",
        "Pearson correlation and rank clusters",
        [_intervals(sample, found[sample]) for sample in featured],
        f"Bars: 95% intervals. {_RULE}",
    )
    if len(featured) == 1:
        caption = "The larger of the two permutation tests' corrected p-values, for each pair of scorers."
        blocks += lineup.figure(
            "significance", "Which differences are significant", [_matrix(featured[0])], caption
        )
    blocks += lineup.scorer_table(
        "significance",
        "Rank clusters, and each scorer tested against the best",
        [*map(Column, ["Pearson", "Rank", "p, Williams", "p, PERM-BOTH", "p, by segment", "n"])],
        {sample: partial(_cells, sample, found[sample]) for sample in featured},
        f"{_RULE} Williams's test, with Holm's correction, takes all rows as independent. A p-value below "
        "0.001 shows as 0.001.",
    )
    return [*blocks, *left_out]


def _intervals(sample: Sample, tests: Tests) -> Intervals:
    entries = [
        Entry(sample.columns[i].name, estimate_of(sample.pearson, i), rank)
        for i, rank in zip(sample.compared, tests.ranks, strict=True)
    ]
    return Intervals(sample.name, f"Pearson with {sample.gold_label}", entries)


def _matrix(sample: Sample) -> Matrix:
    names = [sample.columns[i].name for i in sample.compared]
    cells = [[None if np.isnan(p) else Estimate(p) for p in row] for row in tests_of(sample).p[:-1, 1:]]
    return Matrix(sample.name, names[:-1], names[1:], cells, "p", scale="p-value", alpha=ALPHA, digits=3)


def _cells(sample: Sample, tests: Tests, scorer: int) -> list[Cell]:
    correlation = estimate_of(sample.pearson, scorer)
    if scorer not in sample.compared:
        return [correlation, None, None, None, None, len(sample)]
    place = sample.compared.index(scorer)
    p_values = [
        _p(test.adjusted[0, place]) if place else None
        for test in (tests.williams, tests.rows, tests.segments)
    ]
    return [correlation, tests.ranks[place], *p_values, len(sample)]


def _p(value: float) -> Estimate:
    """No p-value may show as 0."""
    return Estimate(max(float(value), 0.001))
