"""Writes the run folder. It replaces what an earlier run wrote, and touches nothing else."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.score_table import ScoreTable
from benchmarks.studies.results import CORRELATION_COLUMNS, Results
from benchmarks.studies.significance import TEST_COLUMNS
from canmt.errors import InputError
from canmt.storage import check_writable, write_text
from canmt.text.writing import write_table

FORMAT, FORMAT_VERSION = "canmt-run", 1
_PROVENANCE, _SCORES = "provenance.json", "scores"
_CORRELATIONS, _TESTS = "correlations.tsv", "significance.tsv"
_REPORT = ("results.json", "report.pdf", "report.html", "figures", "tables")


def check_run_folder(out: Path) -> None:
    """Raises InputError unless a run can be written there without harm. Call it before long work."""
    check_writable(out)
    if _earlier_score_tables(out) is None:
        for path in (out / name for name in (_PROVENANCE, _SCORES, _CORRELATIONS, _TESTS, *_REPORT)):
            if path.is_file() or (path.is_dir() and any(path.iterdir())):
                raise InputError(f"{out} holds {path.name}, which no canmt run wrote; choose another folder")


def write_folder(tables: Sequence[ScoreTable], results: Results, out: Path) -> None:
    from reports.render import write_report

    names = _file_names(tables)
    for stale in set(_earlier_score_tables(out) or ()) - set(names):
        path = out / _SCORES / Path(stale).name
        path.unlink(missing_ok=True)
        path.with_suffix(".parquet").unlink(missing_ok=True)
    # First, so that the next run knows an interrupted one's files for its own.
    provenance = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "score_tables": names,
        **results.provenance,
    }
    write_text(out / _PROVENANCE, json.dumps(provenance, ensure_ascii=False, indent=1) + "\n")
    for table, name in zip(tables, names, strict=True):
        table.save(out / _SCORES / name)
    _write_tsv(out / _CORRELATIONS, CORRELATION_COLUMNS, results.correlations)
    _write_tsv(out / _TESTS, TEST_COLUMNS, results.significance)
    write_report(results.report, out)


def _earlier_score_tables(out: Path) -> list[str] | None:
    """None if no run wrote this folder."""
    try:
        stored = json.loads((out / _PROVENANCE).read_bytes())
    except (OSError, ValueError):
        return None
    match stored:
        case {"format": kind, "format_version": int(version)} if kind == FORMAT:
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{out} has format version {version}; upgrade canmt, or choose another folder"
                )
            return stored["score_tables"]
    return None


def _file_names(tables: Sequence[ScoreTable]) -> list[str]:
    names: list[str] = []
    for number, table in enumerate(tables, 1):
        stem = re.sub(r"\W+", "-", table.name.lower()).strip("-")[:60] or "table"
        names.append(f"{stem}.json" if f"{stem}.json" not in names else f"{stem}.{number}.json")
    return names


def _write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """An undefined value is an empty cell, which every reader of tables takes as no number."""
    cleared = ({**row, "value": None} if math.isnan(row.get("value", 0)) else row for row in rows)
    write_table(path, list(cleared), columns=columns)
