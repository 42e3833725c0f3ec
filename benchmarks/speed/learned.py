"""COMET, COMET-QE, BLEURT and BERTScore against their own packages and two runtimes, on the CPU."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from canmt.benchmarks.speed.harness import Benchmark, Result
from canmt.benchmarks.speed.peers import Peer, bertscore_peer, bleurt_peer, comet_peer
from canmt.benchmarks.speed.race import Race
from canmt.benchmarks.speed.standins import bleurt_standin, comet_standin
from canmt.errors import UnavailableError
from canmt.neural.hub import model_folder
from canmt.neural.quiet import quiet
from canmt.scoring.registry import scorer_class


@dataclass(frozen=True)
class Entry:
    """A learned metric, its peer, and how to make a checkpoint for both."""

    label: str
    package: str
    encoder: str
    checkpoint: Callable[[Path, Path], Path]  # from an empty folder and the encoder's
    peer: Callable[[Path], Peer]
    settings: str = ""
    many_system_targets: tuple[float, float] = (2, 4)  # exact, fast


_ENTRIES = {
    "comet": Entry(
        "stand-in for COMET (XLM-R base, random head)",
        "unbabel-comet",
        "FacebookAI/xlm-roberta-base",
        comet_standin,
        comet_peer,
        many_system_targets=(4, 12),
    ),
    "comet-qe": Entry(
        "stand-in for COMET-QE (XLM-R base, random head)",
        "unbabel-comet",
        "FacebookAI/xlm-roberta-base",
        partial(comet_standin, kind="referenceless_regression_metric"),
        comet_peer,
    ),
    "bleurt": Entry(
        "stand-in for BLEURT (BERT base, random head)",
        "bleurt-pytorch",
        "google-bert/bert-base-uncased",
        bleurt_standin,
        bleurt_peer,
    ),
    "bertscore": Entry(
        "BERTScore (roberta-large)",
        "bert-score",
        "FacebookAI/roberta-large",
        lambda _, encoder: encoder,
        partial(bertscore_peer, layer=17),
        settings=":layer=17",
    ),
}


def benchmark(name: str, size: float) -> Iterator[Result]:
    """Times one metric on one system and on many, exact and with `--fast`."""
    entry, kind = _ENTRIES[name], scorer_class(name)
    if missing := kind.missing_package():
        raise UnavailableError(missing)
    with quiet():  # both sides import the package, so neither is charged for it
        import_module(kind.info.modules[0])
    with TemporaryDirectory() as scratch:
        folder = entry.checkpoint(Path(scratch, "stand-in"), model_folder(entry.encoder))
        spec = f"{name}:checkpoint={folder}{entry.settings}"
        race = Race(entry.label, spec, entry.package, partial(entry.peer, folder))
        yield from race.results(size, entry.many_system_targets)


BENCHMARKS: dict[str, Benchmark] = {name: partial(benchmark, name) for name in _ENTRIES}
