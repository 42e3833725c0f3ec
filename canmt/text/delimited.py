"""Delimited text. The separator comes from the header, and quotes count only where a writer put them.

Most TSV files in machine translation have no quoting, so a sentence may open a quotation that a later row
closes. Spreadsheets and `canmt ... --format tsv` do quote. Both must read back as they were written.
"""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from canmt.errors import InputError
from canmt.text.header import SEARCHED_ROWS, likeness
from canmt.text.lines import MAX_LINE_LENGTH

_SEPARATORS = "\t,;|"
_SAMPLE_LINES = 200
_REASONS_TO_QUOTE = '"\t\r\n,;'
_AFTER_CR = re.compile(r"(?<=\r)(?!\n|$)")
_GUARDED_FORMULA = re.compile(r"'+[=+\-@\t\r]")  # as `canmt.text.writing` writes it


def read_delimited(
    name: str, lines: Iterator[str], wanted: str | None
) -> tuple[str, Iterator[tuple[int, list[str]]]]:
    """The separator; and the header, then each record, with its line number. `lines` keep their ends."""
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and _AFTER_CR.search(sample[0]):  # "CSV (Macintosh)" ends lines with CR alone
        lines = chain.from_iterable(map(_AFTER_CR.split, chain(sample, lines)))
        sample = list(islice(lines, _SAMPLE_LINES))
    if not sample:
        return "", iter(())
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    position, separator = max(
        (
            (position, separator)
            for position in range(len(sample))[:SEARCHED_ROWS]
            for separator in _SEPARATORS
        ),
        key=lambda at: likeness(_header_cells(sample, *at), at[0], wanted),
    )
    reader = _Reader(name, separator, sample[position:], lines)
    return separator, reader.records(position + 1, len(_header_cells(sample, position, separator)))


def _header_cells(sample: list[str], position: int, separator: str) -> list[str]:
    try:
        return next(csv.reader(sample[position:], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return sample[position].rstrip("\r\n").split(separator)


class _Reader:
    def __init__(self, name: str, separator: str, sample: list[str], lines: Iterator[str]) -> None:
        self._name = name
        self._separator = separator
        self._waiting = deque(sample)
        self._lines = lines
        header = self._split(sample[0])
        self._padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:] if cell)
        self._always_quoted = separator != "\t" or all(cell.startswith('"') for cell in header if cell)
        # A writer that quotes a cell for holding some character does so for every such cell.
        rows = (cells for cells in map(self._split, sample) if len(cells) == len(header))
        bare = "".join(cell for cells in rows for cell in cells if '"' not in cell[:1] + cell[-1:])
        self._never_quoted = '"' in bare and not self._always_quoted
        self._reasons = set(_REASONS_TO_QUOTE) - (set(bare) - {"\r"})

    def records(self, number: int, width: int) -> Iterator[tuple[int, list[str]]]:
        while (line := self._next_line()) is not None:
            cells, used = self._split(line), 1
            if '"' in line and not self._never_quoted:
                cells, used = self._unquote(line, cells, number, width)
            if self._padded:
                cells = [cell.strip() for cell in cells]
            if "'" in line or used > 1:
                cells = [cell[1:] if _GUARDED_FORMULA.match(cell) else cell for cell in cells]
            yield number, cells
            number += used

    def _unquote(self, line: str, plain: list[str], number: int, width: int) -> tuple[list[str], int]:
        """The record that starts at `line`, and how many lines it takes."""
        taken = [line]

        def feed() -> Iterator[str]:
            yield line
            while (following := self._next_line()) is not None:
                taken.append(following)
                yield following

        # `source, "a, b"` is how people type CSV; in TSV, the space belongs to the text.
        spaced = self._padded or (self._separator != "\t" and len(plain) > width and ' "' in line)
        try:
            cells = next(csv.reader(feed(), delimiter=self._separator, skipinitialspace=spaced, strict=True))
        except csv.Error:
            if self._separator != "\t" and len(plain) != width:
                raise InputError(
                    f"{self._name}, line {number}: a quoted cell is not closed, or holds a quote that is "
                    'not doubled; write " inside a quoted cell as ""'
                ) from None
        else:
            if self._always_quoted or self._writer_quoted(cells, plain, taken, width):
                return cells, len(taken)
        self._waiting.extendleft(reversed(taken[1:]))
        return plain, 1

    def _writer_quoted(self, cells: list[str], plain: list[str], taken: list[str], width: int) -> bool:
        if len(taken) > 1:
            whole_rows = width > 1 and all(len(self._split(line)) == width for line in taken if line.strip())
            return len(cells) == width and not whole_rows
        if len(cells) != len(plain):
            return len(plain) != width
        changed = [cell for cell, raw in zip(cells, plain, strict=True) if cell != raw]
        return all(self._reasons.intersection(cell) or not cell for cell in changed)

    def _next_line(self) -> str | None:
        return self._waiting.popleft() if self._waiting else next(self._lines, None)

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self._separator)
