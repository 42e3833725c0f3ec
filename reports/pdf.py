"""The report as one PDF."""

from dataclasses import asdict
from typing import Any

from reports.document import Document, Item, NumberedFigure, NumberedTable
from reports.figures.picture import Picture
from reports.palette import Palette
from reports.tables.fitting import Page, fit
from reports.typesetter import typeset

_PAGE = Page(width=132, interval_scale=0.66)


def pdf_of(document: Document, palette: Palette, pictures: dict[str, list[Picture]]) -> bytes:
    def plain(item: Item) -> dict[str, Any]:
        match item:
            case NumberedTable(sheet=sheet):
                body = {"parts": [asdict(part) for part in fit(sheet, _PAGE)], "notes": sheet.notes}
                return {
                    "kind": item.kind,
                    "number": item.number,
                    "title": sheet.title,
                    "caption": sheet.caption,
                    **body,
                }
            case NumberedFigure():
                return {
                    "kind": item.kind,
                    "number": item.number,
                    "title": item.title,
                    "caption": item.caption,
                    "pages": list(map(asdict, pictures[item.stem])),
                }
        return asdict(item)

    content = {
        "title": document.title,
        "subtitle": document.subtitle,
        "palette": {name: asdict(style) for name, style in palette.items()},
        "summary": list(map(plain, document.summary)),
        "sections": [(title, list(map(plain, items))) for title, items in document.sections],
    }
    return typeset("report.typ", content, "pdf")[0]
