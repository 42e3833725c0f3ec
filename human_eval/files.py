"""Writes rows as TSV, CSV, JSON lines or XLSX, in which text stays text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font

from canmt.cli.options import OutputFormat
from canmt.cli.output import print_rows
from canmt.errors import InputError
from canmt.storage import atomic_file, write_text
from human_eval.direction import direction
from human_eval.store import is_campaign

Rows = Sequence[Mapping[str, Any]]
TABLE_SUFFIXES = (".tsv", ".csv", ".jsonl", ".xlsx")
_LONGEST_CELL = 32_767  # Excel's limit
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def check_target(path: Path, suffixes: Sequence[str], force: bool) -> None:
    if is_campaign(path):
        raise InputError(f"{path} is a campaign, and is never overwritten; choose another name")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path} must end in {' or '.join(suffixes)}")
    if path.exists() and not force:
        raise InputError(f"{path} exists; choose another name, or replace it with --force")


def print_table(rows: Rows, output_format: OutputFormat) -> None:
    print_rows(rows if output_format == OutputFormat.jsonl else map(_flat, rows), output_format)


def write_table(path: Path, rows: Rows) -> None:
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        book = Workbook()
        fill_sheet(book.active, [list(rows[0]), *(_flat(row).values() for row in rows)])
        return save_book(book, path)
    with redirect_stdout(io.StringIO(newline="")) as printed:
        print_table(rows, OutputFormat.jsonl if suffix == ".jsonl" else OutputFormat.tsv)
    if suffix == ".csv":
        printed.seek(0)
        csv.field_size_limit(max(csv.field_size_limit(), len(printed.getvalue())))
        cells, printed = csv.reader(printed, "excel-tab"), io.StringIO(newline="")
        printed.write("\ufeff")  # without it, Excel does not read UTF-8
        csv.writer(printed).writerows(cells)
    return write_text(path, printed.getvalue())


def fill_sheet(sheet: Any, rows: Iterable[Iterable[Any]]) -> None:
    """The first row is the header."""
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column)
            if isinstance(value, str):
                escaped = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
                if len(escaped) > _LONGEST_CELL:
                    raise InputError(f"row {number} has more text than a cell of XLSX holds; use TSV")
                cell.value = escaped
                cell.data_type, cell.quotePrefix = "s", True  # never a formula, even once edited
            else:
                cell.value = value
            leftwards = isinstance(value, str) and direction(value) == "rtl"
            cell.alignment = Alignment(vertical="top", wrap_text=True, readingOrder=2 if leftwards else 0)
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        longest = max(len(str(below.value or "")) for below in sheet[cell.column_letter])
        sheet.column_dimensions[cell.column_letter].width = min(longest + 3, 55)
    sheet.freeze_panes = "A2"


def save_book(book: Workbook, path: Path) -> None:
    with atomic_file(path) as partial:
        book.save(partial)


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell
        for name, cell in row.items()
    }
