"""Writes a report into a folder, in every format."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from reports.document import Document
from reports.figures.canvas import draw_figure
from reports.html import html_of
from reports.model import Report
from reports.palette import palette_of
from reports.pdf import pdf_of
from reports.results import ResultsError, load_results, save_results
from reports.tables.latex import latex_of
from reports.tables.markdown import markdown_of
from reports.tables.tsv import tsv_of
from reports.typesetter import typeset


def write_report(report: Report, folder: Path) -> list[Path]:
    """Saves the results first, so that they outlive a failure to draw. Returns every path written."""
    _remove_earlier_files(folder)
    return [save_results(report, folder), *draw_report(report, folder)]


def draw_report(report: Report, folder: Path) -> list[Path]:
    files = {folder / name: content for name, content in _files(report)}
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(files)


def _remove_earlier_files(folder: Path) -> None:
    """Only the tables and figures that the folder's last results name: other files are the user's."""
    try:
        earlier = Document(load_results(folder))
    except ResultsError:
        return
    patterns = [
        f"tables/{table.stem}.{suffix}" for table in earlier.tables for suffix in ("md", "tex", "tsv")
    ]
    patterns += [
        f"figures/{figure.stem}{page}.{suffix}"
        for figure in earlier.figures
        for page in ("", "_page[0-9]", "_page[0-9][0-9]")
        for suffix in ("png", "pdf")
    ]
    for pattern in patterns:
        for path in folder.glob(pattern):
            path.unlink()


def _files(report: Report) -> Iterator[tuple[str, str | bytes]]:
    document, palette = Document(report), palette_of(report)
    for table in document.tables:
        yield f"tables/{table.stem}.md", markdown_of(table.sheet)
        yield f"tables/{table.stem}.tex", latex_of(table.sheet, table.stem)
        yield f"tables/{table.stem}.tsv", tsv_of(table.table)
    pictures = {figure.stem: draw_figure(figure.figure, palette) for figure in document.figures}
    pngs: dict[str, list[bytes]] = {stem: [] for stem in pictures}
    for stem, pages in pictures.items():
        for number, picture in enumerate(pages, 1):
            name = stem if number == 1 else f"{stem}_page{number}"
            png, pdf = typeset("figure.typ", asdict(picture), "png", "pdf")
            pngs[stem].append(png)
            yield f"figures/{name}.png", png
            yield f"figures/{name}.pdf", pdf
    yield "report.html", html_of(document, palette, pngs)
    yield "report.pdf", pdf_of(document, palette, pictures)
