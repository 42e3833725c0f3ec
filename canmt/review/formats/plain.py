"""Plain lines, and tables."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from canmt.errors import InputError
from canmt.review.units import MAX_FILE_BYTES, MAX_UNITS, Document, Message, Unit
from canmt.storage import write_text
from canmt.text.columns import Roles, listed, plain_name, text_of
from canmt.text.lines import display_name, iter_aligned
from canmt.text.tables import read_table
from canmt.text.writing import TABLE_SUFFIXES, write_table

_YES = {"yes", "y", "true", "1", "x", "ja", "oui", "approved", "final", "signedoff"}
_APPROVING = {"approved", "locked", "status", "state"}
_FINDINGS = ("origin", "match", "quality", "rating", "rating_low", "rating_high", "needs_review", "reasons")

T = TypeVar("T")


def _within_limits(name: str, rows: Iterable[T]) -> list[T]:
    kept, size = [], 0
    for row in rows:
        kept.append(row)
        if len(kept) > MAX_UNITS or (size := size + len(str(row))) > MAX_FILE_BYTES:
            raise InputError(
                f"{name} is over the limit of {MAX_UNITS:,} rows or {MAX_FILE_BYTES // 10**6} MB; split it"
            )
    return kept


def _write(path: Path, rows: list[dict[str, Any]], separator: str = "") -> None:
    write_table(path, rows, separator, list(dict.fromkeys(name for row in rows for name in row)))


def _in_locale(value: object, separator: str) -> object:
    """Spreadsheets that separate by semicolons read decimal commas."""
    return f"{value:.6f}".replace(".", ",") if separator == ";" and isinstance(value, float) else value


class PlainDocument(Document):
    """Lines have no room for a score, so a table stands beside them."""

    def __init__(self, path: Path, translations: Path | None, encoding: str) -> None:
        self._lines = _within_limits(
            display_name(path), iter_aligned([path, *filter(None, [translations])], encoding)
        )
        self._by_line = {
            number: Unit(f"line {number}", [Message(source, next(filter(str.strip, given), ""))])
            for number, (source, *given) in enumerate(self._lines, 1)
            if source.strip()
        }
        self.units = list(self._by_line.values())

    def other_outputs(self, path: Path) -> list[Path]:
        return [] if path.suffix.lower() in TABLE_SUFFIXES else [path.with_name(f"{path.name}.tsv")]

    def write(self, path: Path) -> None:
        rows = [
            {"line": number, "source": unit.messages[0].source, "translation": unit.messages[0].target}
            | unit.findings()
            for number, unit in self._by_line.items()
        ]
        _write(next(iter(self.other_outputs(path)), path), rows)
        if self.other_outputs(path):
            lines = (
                self._by_line[number].messages[0].target if number in self._by_line else line[-1]
                for number, line in enumerate(self._lines, 1)
            )
            write_text(path, "".join(line.replace("\n", " ") + "\n" for line in lines))


class TableDocument(Document):
    def __init__(self, path: Path, encoding: str) -> None:
        self._table = table = read_table(path, encoding)
        self._rows = _within_limits(table.name, table.rows)
        self._suffix, roles = path.suffix.lower(), Roles(table)
        if roles.source is None:
            raise InputError(
                f"{table.name} has no column called source or src; it has {listed(table.columns)}"
            )
        self._translation = "translation" if roles.translation is None else table.columns[roles.translation]
        approving = [index for index, name in enumerate(table.columns) if plain_name(name) in _APPROVING]
        self._by_row = {}
        for number, cells in self._rows:
            texts = [text_of(cell) or "" for cell in cells] + [""] * (len(table.columns) - len(cells))
            target = "" if roles.translation is None else texts[roles.translation]
            if texts[roles.source].strip():
                message = Message(texts[roles.source], target if target.strip() else "")
                approved = bool(message.target) and any(
                    plain_name(texts[index]) in _YES for index in approving
                )
                self._by_row[number] = Unit(f"{table.unit} {number}", [message], approved=approved)
        self.units = list(self._by_row.values())

    def write(self, path: Path) -> None:
        names = [name or f"column {number}" for number, name in enumerate(self._table.columns, 1)]
        # An earlier review's columns are replaced; one of the user's own by such a name is kept.
        reviewed = {"origin", "needs_review", "reasons"} <= set(names)
        prefix = "canmt_" * (not reviewed and not set(_FINDINGS).isdisjoint(map(str.lower, names)))
        rows, separator = [], self._table.separator if path.suffix.lower() == self._suffix else ""
        for number, cells in self._rows:
            row = dict(zip(names, cells, strict=False))
            if unit := self._by_row.get(number):
                row |= {self._translation: unit.messages[0].target}
                row |= {
                    prefix + name: _in_locale(value, separator) for name, value in unit.findings().items()
                }
            rows.append(row)
        _write(path, rows, separator)
