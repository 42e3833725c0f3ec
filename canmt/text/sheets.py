"""Writes cells of an Excel workbook."""

import re
from collections.abc import Iterable
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font

from canmt.errors import InputError
from canmt.text.direction import direction

_LONGEST_CELL = 32_767  # Excel's limit
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def one_sheet(rows: Iterable[Iterable[Any]]) -> Workbook:
    book = Workbook()
    fill_sheet(book.active, rows)
    return book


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
