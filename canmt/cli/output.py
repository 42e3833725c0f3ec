"""Prints rows as an aligned table, TSV or JSON lines."""

import csv
import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import chain
from types import SimpleNamespace
from typing import Any

from canmt.cli.options import OutputFormat

Row = Mapping[str, Any]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")


def print_rows(rows: Iterable[Row], output_format: OutputFormat) -> None:
    """The first row's keys are the columns. TSV and JSON lines are written as the rows arrive."""
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        return
    columns, rows = list(first), chain([first], rows)
    if output_format == OutputFormat.jsonl:
        for row in rows:
            sys.stdout.write(json.dumps(_without_nan(row), ensure_ascii=False) + "\n")
    elif output_format == OutputFormat.tsv:
        # Only a writer whose own rows end in CRLF quotes a lone CR, at which readers would end the row.
        lines = SimpleNamespace(write=lambda line: sys.stdout.write(line.removesuffix("\r\n") + "\n"))
        writer = csv.writer(lines, dialect="excel-tab")
        writer.writerow(map(_inert, columns))
        writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)
    else:
        _print_table(columns, list(rows))
    sys.stdout.flush()


def _without_nan(row: Row) -> Row:
    return {key: None if isinstance(cell, float) and math.isnan(cell) else cell for key, cell in row.items()}


def _inert(cell: Any) -> Any:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell


def _print_table(columns: list[str], rows: list[Row]) -> None:
    lines = [[_shown(column) for column in columns]]
    lines += [[_shown(row.get(column)) for column in columns] for row in rows]
    widths = [max(map(_width, cells)) for cells in zip(*lines, strict=True)]
    numeric = [any(isinstance(row.get(column), int | float) for row in rows) for column in columns]
    for line in lines:
        cells = (
            " " * (width - _width(cell)) + cell if right else cell + " " * (width - _width(cell))
            for cell, width, right in zip(line, widths, numeric, strict=True)
        )
        print("  ".join(cells).rstrip())


def _shown(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return "undefined" if math.isnan(cell) else f"{cell:.4f}"
    return _CONTROL.sub(" ", str(cell))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
    )
