"""A table as GitHub-flavoured Markdown."""

import re

from reports.tables.sheet import Sheet, Shown

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#@]|:(?=//|\w+:)|(?<=www)\.")
_LIST_START = re.compile(r"^(\d*)([-+=.)])")


def markdown_of(sheet: Sheet) -> str:
    width = len(sheet.headings)
    rows = [
        [_escape(heading.title) for heading in sheet.headings],
        ["--:" if heading.numeric else ":--" for heading in sheet.headings],
    ]
    for band in sheet.bands:
        if band.title:
            rows.append([f"***{_escape(band.title)}***"])
        for line in band.lines:
            rows.append([*map(_cell, line.cells), *([f"*{_escape(line.missing)}*"] if line.missing else [])])
    grid = "\n".join("| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in rows)
    caption = f"**{_escape(sheet.title)}.** {_escape(sheet.caption)}".rstrip()
    notes = [_note_mark(mark) + _LIST_START.sub(r"\1\\\2", _escape(text)) for mark, text in sheet.notes]
    return "\n\n".join([caption, grid, *notes]) + "\n"


def _cell(cell: Shown) -> str:
    text = _escape(cell.text)
    if cell.underline:
        text = f"<ins>{text}</ins>"
    if cell.bold:
        text = f"**{text}**"
    return f"{text}{_note_mark(cell.note)} {_escape(cell.interval)}".rstrip()


def _note_mark(mark: str) -> str:
    return mark and f"<sup>{mark}</sup>"


def _escape(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)
