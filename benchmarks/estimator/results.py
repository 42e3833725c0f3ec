"""`python -m canmt.benchmarks.estimator.results`: the tables of docs/canmt-qe.md."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from statistics import fmean
from typing import Annotated

import typer

import canmt
from canmt.benchmarks.ablation.measures import markdown, number, pearson
from canmt.benchmarks.datasets import load_named, load_rated
from canmt.benchmarks.datasets.word_tags import load_word_tags
from canmt.benchmarks.studies.challenge import challenge
from canmt.benchmarks.studies.evaluation_set import EvaluationSet
from canmt.benchmarks.studies.length import partial_correlations
from canmt.benchmarks.studies.measured import Measured
from canmt.cli.options import Fast
from canmt.data.dataset import Dataset, ScoreColumn
from canmt.data.segments import Segment
from canmt.scoring.scorer import Score
from canmt.text.words import overlapping

Scoring = Callable[[Sequence[Segment]], list[Score]]
_MLQE_PE = ("ro-en", "et-en", "ne-en", "si-en", "en-de", "en-zh")
_STRONG_SYSTEMS = (
    *("wmt22/zh-en", "wmt23/zh-en", "wmt23/en-de", "wmt24/en-cs", "wmt24/en-ja", "wmt24/en-zh"),
    *("bio-mqm/fr-en", "bio-mqm/zh-en", "bio-mqm/en-de"),
)
_RESAMPLES = 1000


class Part(StrEnum):
    mlqe_pe = "mlqe-pe"
    strong_systems = "strong-systems"
    demetr = "demetr"


def main(
    part: Part,
    max_rows: Annotated[int | None, typer.Option(help="Score a seeded sample of each set.")] = None,
    scorer: str = "canmt-qe",
    fast: Fast = False,
) -> None:
    """Prints a table in Markdown."""
    loaded = canmt.scorer(scorer, fast=fast)

    def score(segments: Sequence[Segment]) -> list[Score]:
        return canmt.score({scorer: loaded}, Dataset.of(segments), progress=True)[scorer].scores

    tables = {Part.mlqe_pe: _mlqe_pe, Part.strong_systems: _strong_systems, Part.demetr: _demetr}
    print(tables[part](score, max_rows))


def _load(name: str, max_rows: int | None) -> Dataset:
    data = load_rated(name)
    return data.sample(max_rows) if max_rows else data


def _mlqe_pe(score: Scoring, max_rows: int | None) -> str:
    rows: dict[str, list[float]] = {"Pearson": [], "Word tags, MCC": []}
    for data in (_load(f"mlqe-pe/{pair}", max_rows) for pair in _MLQE_PE):
        scores, marked, bad = score(data.segments), list[bool](), list[bool]()
        for found, tags in zip(scores, load_word_tags(data), strict=True):
            places = [span[:2] for span in found.spans if span.side == "translation"]
            marked += map(bool, overlapping(tags.translation.spans, places))
            bad += tags.translation.bad
        rows["Pearson"].append(pearson([found.value for found in scores], data["gold"]))
        rows["Word tags, MCC"].append(pearson(marked, bad))
    return markdown("test20", [*_MLQE_PE, "Mean"], {name: [*row, fmean(row)] for name, row in rows.items()})


def _strong_systems(score: Scoring, max_rows: int | None) -> str:
    rows: dict[str, list[float | str]] = {}
    for data in (_load(name, max_rows) for name in _STRONG_SYSTEMS):
        published = {name.casefold(): column.values for name, column in data.scores.items()}
        columns = {
            "ours": [found.value for found in score(data.segments)],
            "chrF": canmt.score("chrf", data)["chrf"].values,
            "CometKiwi": published.get("published:cometkiwi"),
            "COMET-QE": published.get("published:comet-qe"),
        }
        data.scores = {name: ScoreColumn(name, values) for name, values in columns.items() if values}
        found = EvaluationSet.of(data, _RESAMPLES, seed=1)
        pooled = {name: found.measured(index).value for index, name in enumerate(found.names)}
        partial = {name: measured.value for name, measured in partial_correlations(found).items()}
        rows[data.name] = [
            f"{len(found):,}",
            _with_interval(found.measured(0)),
            *(pooled.get(name, "") for name in ("chrF", "CometKiwi", "COMET-QE", "length")),
            *(partial.get(name, "") for name in ("ours", "CometKiwi")),
        ]
    columns_shown = ["Rows", "canmt-qe", "chrF", "CometKiwi", "COMET-QE", "length"]
    return markdown("Pearson", [*columns_shown, "canmt-qe, partial", "CometKiwi, partial"], rows)


def _demetr(score: Scoring, max_rows: int | None) -> str:
    data = load_named("demetr")
    data = data.filter(severity == "critical" for severity in data["severity"])
    data = data.sample(max_rows) if max_rows else data
    data.add(ScoreColumn("ours", [found.value for found in score(data.segments)]))
    rows: dict[str, list[float | str]] = {
        name: [str(kind.pairs), _with_interval(kind.auc["ours"]), kind.accuracy["ours"].value]
        for name, kind in challenge(EvaluationSet.of(data, _RESAMPLES)).phenomena.items()
    }
    return markdown("Critical kind", ["Pairs", "AUC across sources", "Paired accuracy"], rows)


def _with_interval(measured: Measured) -> str:
    return f"{number(measured.value)} [{number(measured.low)}, {number(measured.high)}]"


if __name__ == "__main__":
    typer.run(main)
