"""Times a learned metric against its package, and against that package on faster runtimes."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from canmt.benchmarks.datasets import load_rated
from canmt.benchmarks.speed.harness import Result, Timing, correlated, timed, within
from canmt.benchmarks.speed.limit import count_operations, product_rate
from canmt.benchmarks.speed.peers import BATCH_SIZE, Peer, Scoring, by_length
from canmt.benchmarks.speed.runtimes import Runtime, run_in, runtimes_for
from canmt.data.segments import Segment
from canmt.neural.quiet import quiet
from canmt.scoring.registry import create_scorer
from canmt.scoring.runner import run_scorer
from canmt.scoring.scorer import Context

_SEGMENTS, _SYSTEMS, _SOURCES = 200, 13, 16
_LEAST_PEARSON = 0.998
_ONE_SYSTEM_TARGETS = (3.0, 8.0)  # against the package: exact, fast
_RUNTIME_TARGETS = (1.0, 2.0)  # on one system, on many


@dataclass(frozen=True)
class Race:
    """The scorer `spec` against the `package` that `load_peer` loads."""

    label: str
    spec: str
    package: str
    load_peer: Callable[[], Peer]
    tolerance: float = 1e-4

    def results(self, size: float, many_system_targets: tuple[float, float]) -> Iterator[Result]:
        """Exact and with `--fast`, on one system and on many."""
        import torch

        from canmt.neural.linears import product_dtype

        named = dict([_one_system(size), _many_systems(size)])
        names, workloads = list(named), list(named.values())
        package = _timings(lambda: self.load_peer().score, workloads)
        exact = _timings(partial(self._ours, fast=False), workloads)
        with quiet():
            operations = self._operations(workloads)
        with TemporaryDirectory() as scratch:
            for fast in (False, True):
                dtype = product_dtype(torch.device("cpu"), fast, wide=True)
                ours = _timings(partial(self._ours, fast), workloads) if fast else exact
                others = self._on_runtimes(str(dtype).removeprefix("torch."), Path(scratch), workloads)
                for place, targets in enumerate((_ONE_SYSTEM_TARGETS, many_system_targets)):
                    result = Result(
                        f"{self.label} `--fast`" if fast else self.label,
                        names[place],
                        f"{self.package}, batch {BATCH_SIZE}",
                        package[place],
                        ours[place],
                        targets[fast],
                        correlated(_LEAST_PEARSON, ours[place], exact[place])
                        if fast
                        else within(self.tolerance, ours[place], package[place]),
                        operations[place] / product_rate(dtype),
                    )
                    yield result
                    for name, timings in others.items():
                        peer = timings[place]
                        described = f"{name} ({correlated(_LEAST_PEARSON, peer, exact[place]).description})"
                        yield replace(result, peer_name=described, peer=peer, target=_RUNTIME_TARGETS[place])

    def _ours(self, fast: bool) -> Scoring:
        scorer = create_scorer(self.spec, Context(fast=fast, device="cpu"))
        return lambda segments: run_scorer(scorer, segments, cache=False).values

    def _operations(self, workloads: Sequence[list[Segment]]) -> list[int]:
        score = self._ours(fast=False)
        return [count_operations(partial(score, segments)) for segments in workloads]

    def _on_runtimes(
        self, precision: str, scratch: Path, workloads: Sequence[list[Segment]]
    ) -> dict[str, list[Timing]]:
        def load(runtime: Runtime) -> Scoring:
            peer = self.load_peer()
            run_in(runtime, precision, scratch / "encoder.onnx", peer.encoder)
            return partial(_in_sorted_order, peer.score)

        return {
            f"{name}, {precision}": _timings(partial(load, runtime), workloads)
            for name, runtime in runtimes_for(precision).items()
        }


def _in_sorted_order(score: Scoring, segments: Sequence[Segment]) -> list[float]:
    ordered = by_length(segments)
    return list(map(dict(zip(ordered, score(ordered), strict=True)).__getitem__, segments))


def _timings(load: Callable[[], Scoring], workloads: Sequence[list[Segment]]) -> list[Timing]:
    """Loading includes a batch of other text, which reads mapped weights and calibrates quantisation."""
    warm_up = load_rated("mlqe-pe/ro-en", "dev").segments[:BATCH_SIZE]

    @cache
    def warmed_up() -> Scoring:
        score = load()
        score(warm_up)
        return score

    def time(segments: list[Segment]) -> Timing:
        return timed(warmed_up, lambda score: score(segments))

    with quiet():
        timings = list(map(time, workloads))
    return [replace(each, loading_seconds=timings[0].loading_seconds) for each in timings]


def _one_system(size: float) -> tuple[str, list[Segment]]:
    """A description, and segments that share no text."""
    segments = load_rated("mlqe-pe/ro-en").segments[: max(4, round(_SEGMENTS * size))]
    return f"MLQE-PE ro-en, {len(segments)} segments", segments


def _many_systems(size: float) -> tuple[str, list[Segment]]:
    """Seeded sources, as one system's output after another's, each with its first reference."""
    by_system: dict[str, dict[str, Segment]] = defaultdict(dict)
    rated = load_rated("wmt22/zh-en")
    for system, source, segment in zip(rated["system"], rated["segment"], rated.segments, strict=True):
        by_system[system][source] = segment
    outputs = [by_system[system] for system in sorted(by_system)[:_SYSTEMS]]
    shared = sorted(set.intersection(*map(set, outputs)))
    random.Random(0).shuffle(shared)
    chosen = shared[: max(2, round(_SOURCES * size))]
    segments = [output[source] for output in outputs for source in chosen]
    return f"WMT22 zh-en, {len(outputs)} systems x {len(chosen)}", segments
