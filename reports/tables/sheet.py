"""A table with its cells worded and its reasons turned into lettered notes, ready for any format."""

from dataclasses import dataclass
from itertools import chain, pairwise

from reports.model import Cell, Column, Estimate, Marked, Table
from reports.text import absence, clipped, letter, number_text, one_line, printable, short_number_text


@dataclass(frozen=True)
class Shown:
    text: str
    interval: str = ""
    note: str = ""
    bold: bool = False
    underline: bool = False
    absent: bool = False
    runs: tuple[str, ...] = ()  # of marked text: its plain and marked pieces in turn


@dataclass(frozen=True)
class Line:
    cells: list[Shown]
    scorer: str
    missing: str


@dataclass(frozen=True)
class Band:
    title: str
    lines: list[Line]


@dataclass(frozen=True)
class Heading:
    title: str
    numeric: bool
    prose: bool


@dataclass(frozen=True)
class Sheet:
    title: str
    caption: str
    headings: list[Heading]
    bands: list[Band]
    key_columns: int
    notes: list[tuple[str, str]]  # (letter or "", text)

    def cells(self, column: int) -> list[Shown]:
        return [line.cells[column] for band in self.bands for line in band.lines if column < len(line.cells)]


def sheet_of(table: Table) -> Sheet:
    letters: dict[str, str] = {}
    bands = [
        Band(
            one_line(group.title),
            [
                Line(
                    [
                        _shown(cell, column, letters)
                        for cell, column in zip(row.cells, table.columns, strict=False)
                    ],
                    row.scorer,
                    f"missing: {clipped(row.missing)}" if row.missing else "",
                )
                for row in group.rows
            ],
        )
        for group in table.groups
        if group.rows
    ]
    headings = [
        Heading(one_line(column.title), is_numeric(table, index), column.prose)
        for index, column in enumerate(table.columns)
    ]
    notes = [(mark, reason) for reason, mark in letters.items()] + [
        ("", one_line(note)) for note in table.notes
    ]
    title = one_line(table.title).removesuffix(".")
    return Sheet(title, one_line(table.caption), headings, bands, table.key_columns, notes)


def is_numeric(table: Table, column: int) -> bool:
    return any(
        isinstance(cell, Estimate | int) for row in table.rows for cell in row.cells[column : column + 1]
    )


def _shown(cell: Cell, column: Column, letters: dict[str, str]) -> Shown:
    if cell is None:
        return Shown("")
    if isinstance(cell, Marked):
        edges = [0, *chain.from_iterable(cell.spans), len(cell.text)]
        return Shown(
            clipped(cell.text), runs=tuple(printable(cell.text[start:end]) for start, end in pairwise(edges))
        )
    if isinstance(cell, str):
        return Shown(clipped(cell))
    if isinstance(cell, int):
        return Shown(f"{cell:,}".replace("-", "−"))
    note = letters.setdefault(clipped(cell.reason), letter(len(letters))) if cell.reason else ""
    if cell.value is None:
        return Shown(absence(cell), note=note, absent=True)
    ends = ", ".join(short_number_text(end, column.digits) for end in cell.interval or ())
    return Shown(
        number_text(cell.value, column.digits), ends and f"[{ends}]", note, cell.bold, cell.underline
    )
