"""The last step of `canmt evaluate` and `canmt reproduce`: scored data sets in, a run folder out."""

import errno
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from canmt.benchmarks.runs.folder import CORRELATIONS, RANKING, SCORES, TESTS, UNFINISHED, RunFolder
from canmt.benchmarks.studies.challenge import challenge, challenge_rows
from canmt.benchmarks.studies.correlations import CORRELATION_COLUMNS, correlation_rows
from canmt.benchmarks.studies.evaluation_set import EvaluationSet, UnsupportedError
from canmt.benchmarks.studies.ranking import STATISTICS, ScorerRanking, rank_scorers, ranking_statistic
from canmt.benchmarks.studies.significance import RANKING_COLUMNS, TEST_COLUMNS, pair_rows, ranking_rows
from canmt.benchmarks.studies.spans import span_rows
from canmt.benchmarks.views.explorer import explorer_of
from canmt.benchmarks.views.main_table import BleuRow
from canmt.benchmarks.views.provenance import provenance_blocks, provenance_of
from canmt.benchmarks.views.report import (
    headline_blocks,
    main_tables,
    missing_scorers,
    report_of,
    terminal_text,
)
from canmt.benchmarks.views.selection import ReportSelection, selections_of
from canmt.data.dataset import Dataset
from canmt.data.frames import Tabular
from canmt.data.writing import write_table
from canmt.errors import InputError, unknown
from canmt.reports.model import Report

FEWEST_RESAMPLES, MOST_RESAMPLES = 20, 100_000


@dataclass(frozen=True)
class Run:
    """The data sets to study, each with its gold and its scores, and how."""

    tables: Sequence[Dataset]
    title: str = "Agreement of quality scores with ratings"
    missing: Mapping[str, str] = field(default_factory=dict)  # data set -> why it is unavailable
    bleu: Sequence[BleuRow] = ()
    paper: bool = False  # whether to show published tables beside ours
    seed: int = 1
    resamples: int = 1000
    command: str = ""
    rank_by: str = ""  # by default each data set's own: see `ranking_statistic`
    finished: bool = True

    def __post_init__(self) -> None:
        if not FEWEST_RESAMPLES <= self.resamples <= MOST_RESAMPLES:
            raise InputError(f"resamples must be between {FEWEST_RESAMPLES} and {MOST_RESAMPLES:,}")
        if self.seed < 0:
            raise InputError("the seed must not be negative")
        if self.rank_by and self.rank_by not in STATISTICS:
            raise unknown("statistic", self.rank_by, STATISTICS)
        for name, count in Counter(table.full_name for table in self.tables).items():
            if count > 1:
                raise InputError(f"{count} score tables are called '{name}'; give each its own part")


@dataclass(frozen=True, repr=False)
class Results(Tabular):
    """How well each scorer agrees with the gold."""

    report: Report
    correlations: list[dict[str, Any]]  # the rows of correlations.tsv; undefined is NaN, no interval is None
    significance: list[dict[str, Any]]  # the rows of significance.tsv
    missing: dict[str, str]  # a data set, "SCORER on DATA SET" or "the ranking on DATA SET" -> why
    provenance: dict[str, Any]
    ranking: list[dict[str, Any]]  # the rows of ranking.tsv

    def terminal_text(self) -> str:
        """The main tables, then the advice."""
        return terminal_text(self.report)

    def to_latex(self) -> str:
        """The first of the main tables, for a paper."""
        from canmt.reports.document import Document
        from canmt.reports.tables.latex import latex_of

        table = Document(Report("", main_tables(self.report)[:1], [])).tables[0]
        return latex_of(table.formatted, table.stem)

    def to_dict(self) -> dict[str, list[Any]]:
        """`correlations` as columns, which `to_pandas` and `to_polars` give as a data frame."""
        return {name: [row[name] for row in self.correlations] for name in CORRELATION_COLUMNS}

    def __repr__(self) -> str:
        return self.terminal_text()

    def _repr_html_(self) -> str:
        from canmt.reports.notebook import notebook_html

        return notebook_html(headline_blocks(self.report))


def write_run(run: Run, out: Path | None) -> Results:
    """Runs every study. With `out`, also writes the run folder."""
    if out is None:
        return _results_of(run)
    folder = RunFolder(out, run.command)
    folder.check()
    results = _results_of(run, explore=True)
    _write(run.tables, results, folder)
    return results


def _results_of(run: Run, explore: bool = False) -> Results:
    """`explore` adds the segment explorer, which only the web page shows."""
    sets, challenges, missing = [], [], dict(run.missing)
    for table in run.tables:
        try:
            data = EvaluationSet.of(table, run.resamples, run.seed, run.rank_by)
            if table.is_challenge_set:
                challenges.append(challenge(data))
            else:
                sets.append(data)
        except UnsupportedError as reason:
            missing[table.full_name] = str(reason)
    selections = selections_of(sets)
    rankings = [one for selection in selections for one in _rankings(selection)]
    unranked = _unranked(selections, run.rank_by)
    provenance = provenance_of(run.tables, run.command, run.seed, run.resamples)
    provenance |= {} if run.finished else {UNFINISHED: True}
    closing = provenance_blocks(run.tables, provenance)
    report = report_of(run.title, selections, challenges, missing, closing, run.bleu, run.paper)
    return Results(
        replace(report, explorer=explorer_of(sets)) if explore else report,
        [
            *(row for data in sets for row in (*correlation_rows(data), *span_rows(data))),
            *(row for one in challenges for row in challenge_rows(one)),
        ],
        [row for one in (*_by_pearson(sets), *rankings) for row in pair_rows(*one)],
        missing | unranked | missing_scorers([*sets, *(one.data for one in challenges)]),
        provenance,
        [row for one in rankings for row in ranking_rows(*one)],
    )


def _rankings(selection: ReportSelection) -> Iterator[tuple[str, ScorerRanking]]:
    """Of each set, and then of each family of several."""
    yield from ((data.name, one.ranking) for data, one in selection.verdicts.items() if one.ranking)
    yield from ((one.name, one.ranking) for one in selection.rankings if len(one.sets) > 1)


def _unranked(selections: Sequence[ReportSelection], rank_by: str) -> dict[str, str]:
    """Where the ranking that the user asked for is missing. No other table may pass for it."""
    verdicts = {data.name: one for selection in selections for data, one in selection.verdicts.items()}
    reasons = {name: one.reason for name, one in verdicts.items() if rank_by and not one.ranking}
    if reasons and len(reasons) == len(verdicts):
        name, reason = next(iter(reasons.items()))
        raise InputError(f"the scorers cannot be ranked by {rank_by} on {name}: {reason}")
    return {f"the ranking on {name}": reason for name, reason in reasons.items()}


def _by_pearson(sets: Sequence[EvaluationSet]) -> Iterator[tuple[str, ScorerRanking]]:
    """Its tests are given even where another statistic ranks the scorers."""
    for data in sets:
        if ranking_statistic(data) != "pearson":
            with suppress(UnsupportedError):
                yield data.name, rank_scorers([data], "pearson")


def _write(tables: Sequence[Dataset], results: Results, folder: RunFolder) -> None:
    from polars.exceptions import ComputeError

    from canmt.benchmarks.score_table import save_table
    from canmt.reports.render import write_report

    names = _file_names(tables)
    with folder.writing({"score_tables": names, **results.provenance}) as staging:
        for table, name in zip(tables, names, strict=True):
            try:
                save_table(table, staging / SCORES / name)
            except ComputeError as error:  # as which polars reports a failed write
                cause = str(error).rpartition("IO error: ")[2]
                raise OSError(
                    errno.EIO, cause, str((staging / SCORES / name).with_suffix(".parquet"))
                ) from None
        # Every reader of tables takes an empty cell as no number.
        rows = [{**row, "value": None} if math.isnan(row["value"]) else row for row in results.correlations]
        write_table(staging / CORRELATIONS, rows, CORRELATION_COLUMNS)
        write_table(staging / TESTS, results.significance, TEST_COLUMNS)
        write_table(staging / RANKING, results.ranking, RANKING_COLUMNS)
        write_report(results.report, staging)


def _file_names(tables: Sequence[Dataset]) -> list[str]:
    names: list[str] = []
    for number, table in enumerate(tables, 1):
        stem = re.sub(r"\W+", "-", table.full_name.lower()).strip("-")[:60] or "table"
        names.append(f"{stem}.json" if f"{stem}.json" not in names else f"{stem}.{number}.json")
    return names
