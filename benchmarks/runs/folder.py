"""The run folder of `evaluate`, `compare`, `reproduce` and `report`. It touches only what a run wrote."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from canmt.benchmarks.runs.files import check_replaceable, locked, new_run, redrawing
from canmt.data.versioned import check_version, write_versioned
from canmt.errors import InputError
from canmt.storage import check_writable

SCORES, CORRELATIONS, TESTS, RANKING = "scores", "correlations.tsv", "significance.tsv", "ranking.tsv"
COMPARE, _REPRODUCE, _EVALUATE = "canmt compare", "canmt reproduce", "canmt evaluate"
UNFINISHED = "unfinished"  # a key of the marker file
_FORMAT_VERSION = 1
_REPORT = ("results.json", "report.pdf", "report.html", "figures", "tables")


class _Layout(NamedTuple):
    marker: str  # the file by which a folder is known as a run's
    format: str
    others: tuple[str, ...]


_META_EVALUATION = _Layout("provenance.json", "canmt-run", (SCORES, CORRELATIONS, TESTS, RANKING, *_REPORT))
_COMPARISON = _Layout("comparison.json", "canmt-comparison", _REPORT)


@dataclass(frozen=True)
class RunFolder:
    """Where one command writes its report, with a marker file that says how it was made."""

    path: Path
    command: str = ""

    @contextmanager
    def claim(self, inputs: Iterable[Path], force: bool) -> Iterator[None]:
        """Holds the folder from before a run's long work to its end. `force` gives up edited files."""
        with locked(self.path):
            self.check()
            earlier, reproducing = self._earlier(self._layout), self.command.startswith(_REPRODUCE)
            if earlier and not force and str(earlier.get("command")).startswith(_REPRODUCE) != reproducing:
                raise InputError(
                    f"{self.path} holds the results of `{_EVALUATE if reproducing else _REPRODUCE}`; "
                    "choose another folder, or replace them with --force"
                )
            names = [self._layout.marker, *self._layout.others]
            check_replaceable(self.path, [*names, "to-rate"] if reproducing else names, inputs, force)
            yield

    def check(self) -> None:
        """Raises InputError unless the folder is that of such a run, or has nothing in its way."""
        check_writable(self.path)
        if self._earlier(self._layout) is not None:
            return
        for layout, whose in ((_COMPARISON, "a comparison"), (_META_EVALUATION, "an evaluation")):
            if self._earlier(layout) is not None:
                raise InputError(f"{self.path} holds the results of {whose}; choose another folder")
        for path in (self.path / name for name in (self._layout.marker, *self._layout.others)):
            if any(path.iterdir()) if path.is_dir() else os.path.lexists(path):
                raise InputError(
                    f"{self.path} holds {path.name}, which no canmt run wrote; choose another folder"
                )

    def holds_finished_run(self) -> bool:
        """False also where a run has written only what it had so far."""
        earlier = self._earlier(self._layout)
        return earlier is not None and not earlier.get(UNFINISHED)

    @contextmanager
    def writing(self, provenance: Mapping[str, Any]) -> Iterator[Path]:
        """Yields a folder whose files then replace the earlier run's, all together."""
        with new_run(self.path, self._layout.marker, self._remove_earlier) as staging:
            marker = {"format": self._layout.format, **provenance}
            write_versioned(staging / self._layout.marker, _FORMAT_VERSION, marker)
            yield staging

    def redraw(self, force: bool) -> None:
        """Draws the report of either kind of run again, from its results."""
        from canmt.reports.results import load_results

        report = load_results(self.path)

        from canmt.reports.render import draw_report

        with redrawing(self.path, force) as staging:
            draw_report(report, staging)

    @property
    def _layout(self) -> _Layout:
        return _COMPARISON if self.command.startswith(COMPARE) else _META_EVALUATION

    def _earlier(self, layout: _Layout) -> dict[str, Any] | None:
        """What its marker holds; None if no such run wrote this folder."""
        try:
            stored = json.loads((self.path / layout.marker).read_bytes())
        except (OSError, ValueError):
            return None
        match stored:
            case {"format": kind, "format_version": int(version)} if kind == layout.format:
                check_version(self.path, version, _FORMAT_VERSION)
                return stored
        return None

    def _remove_earlier(self) -> None:
        from canmt.reports.render import remove_drawn_files

        remove_drawn_files(self.path)
        for name in (self._earlier(self._layout) or {}).get("score_tables", ()):
            path = self.path / SCORES / Path(name).name
            path.unlink(missing_ok=True)
            path.with_suffix(".parquet").unlink(missing_ok=True)
