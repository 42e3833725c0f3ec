"""What a speed benchmark measures, and when it meets its target."""

import gc
import math
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

Loaded = TypeVar("Loaded")
_NEAR_THE_LIMIT = 0.85


@dataclass(frozen=True)
class Timing:
    """One side's times, and the values that it computed."""

    loading_seconds: float
    scoring_seconds: float
    cpu_seconds: float  # of scoring, in this process; still meaningful on a busy machine
    values: Sequence[float]


@dataclass(frozen=True)
class Agreement:
    """Whether both sides computed the same, and how closely."""

    description: str
    holds: bool


@dataclass(frozen=True)
class Result:
    """canmt against a peer on one workload: a row of the table."""

    scorer: str
    data: str
    peer_name: str
    peer: Timing
    ours: Timing
    target: float  # the least speed-up that counts
    agreement: Agreement
    least_seconds: float | None = None  # that our matrix products would take at the machine's best rate

    @property
    def speed_up(self) -> float:
        return self.peer.scoring_seconds / self.ours.scoring_seconds

    @property
    def share_of_limit(self) -> float | None:
        return self.least_seconds and self.least_seconds / self.ours.scoring_seconds

    @property
    def met(self) -> bool:
        """By the speed-up, or because the machine allows little more; and only with the right scores."""
        fast_enough = self.speed_up >= self.target or (self.share_of_limit or 0) >= _NEAR_THE_LIMIT
        return fast_enough and self.agreement.holds


Benchmark = Callable[[float], Iterable[Result]]  # given the size: 1 is the usual amount of data


def timed(load: Callable[[], Loaded], score: Callable[[Loaded], Sequence[float]]) -> Timing:
    """Times `load()`, then `score` of what it returned."""
    gc.collect()
    started = time.perf_counter()
    loaded = load()
    ready, cpu_ready = time.perf_counter(), time.process_time()
    values = score(loaded)
    return Timing(ready - started, time.perf_counter() - ready, time.process_time() - cpu_ready, values)


def within(tolerance: float, ours: Timing, peer: Timing) -> Agreement:
    """With a tolerance of 0, the scores must be identical."""
    gaps = [abs(one - other) for one, other in zip(ours.values, peer.values, strict=True)]
    largest = math.nan if any(map(math.isnan, gaps)) else max(gaps)
    return Agreement("identical" if largest == 0 else f"within {largest:.1e}", largest <= tolerance)


def correlated(least: float, ours: Timing, exact: Timing) -> Agreement:
    """Holds if the values have a Pearson correlation of `least` or more with the exact ones."""
    pearson = statistics.correlation(ours.values, exact.values)
    return Agreement(f"Pearson {pearson:.5f}", pearson >= least)
