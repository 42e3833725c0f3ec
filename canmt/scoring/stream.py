"""Scores any number of segments in constant memory, a window at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TypeVar

from canmt.errors import InputError
from canmt.processes import is_main_process
from canmt.progress import progress
from canmt.scoring.runner import Cost, check_inputs, score_window
from canmt.scoring.scorer import Score, Scorer, Segment

T = TypeVar("T")

WINDOW = 10_000


def windows(items: Iterable[T], size: int = WINDOW) -> Iterator[list[T]]:
    items = iter(items)
    while window := list(islice(items, size)):
        yield window


class ScoreStream:
    """Yields segment scores while it gathers the corpus scores and counts the flags."""

    def __init__(self, scorers: Mapping[str, Scorer], cache: bool) -> None:
        self.scorers, self._cache = scorers, cache
        self.count = 0
        self.corpora = {key: scorer.corpus() for key, scorer in scorers.items()}
        self.flag_counts: dict[str, Counter[str]] = {key: Counter() for key in scorers}

    def check(self, segments: Iterable[Segment]) -> int:
        """Reads all segments, to find bad input before the long work; returns their number."""
        count = 0
        for window in windows(segments):
            self._check_window(window, count)
            count += len(window)
        return count

    def run(
        self, segments: Iterable[Segment], total: int | None
    ) -> Iterator[tuple[Segment, dict[str, Score]]]:
        """Each segment, with its scores by scorer."""
        for window in windows(segments):
            self._check_window(window, self.count)
            columns = [self._score(key, window, total) for key in self.scorers]
            self.count += len(window)
            rows = (dict(zip(self.scorers, row, strict=True)) for row in zip(*columns, strict=True))
            yield from zip(window, rows, strict=True)
        if not self.count:
            raise InputError("there are no segments to score: the input is empty")

    def _check_window(self, window: list[Segment], before: int) -> None:
        for scorer in self.scorers.values():
            check_inputs(scorer, window, before + 1)

    def _score(self, key: str, window: list[Segment], total: int | None) -> list[Score]:
        with progress(key, total, done=self.count, show=is_main_process()) as advance:
            scores = score_window(self.scorers[key], window, cache=self._cache, advance=advance, cost=Cost())
        self.corpora[key].add(window, scores)
        self.flag_counts[key].update(flag for score in scores for flag in score.flags)
        return scores
