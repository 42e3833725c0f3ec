"""Draws a figure: one picture for each page that it needs."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from reports.figures.distributions import DistributionsPlot
from reports.figures.intervals import IntervalsPlot
from reports.figures.layout import GridRow, Placed, arrange
from reports.figures.lines import lines_plots
from reports.figures.matrix import MatrixPlot
from reports.figures.picture import POINTS_PER_INCH, Picture, picture_of
from reports.figures.plot import Plot, Scale
from reports.figures.scatter import ScatterPlot
from reports.figures.style import LINE, TITLE_SIZE, house_style, label, widest
from reports.model import Distributions, Figure, Intervals, Lines, Matrix, Panel, Scatter
from reports.palette import Palette
from reports.text import letter

_LEGEND_KEY = 20


def draw_figure(figure: Figure, palette: Palette) -> list[Picture]:
    with house_style():
        plots = [plot for panel in figure.panels for plot in _plots(panel, figure, palette)]
        if len(plots) > 1:
            for index, plot in enumerate(plots):
                plot.title = f"({letter(index)}) {plot.title}"
        return [_draw_page(rows) for rows in arrange(plots)]


def _plots(panel: Panel, figure: Figure, palette: Palette) -> list[Plot]:
    match panel:
        case Intervals():
            # Correlations of one kind share an axis, so that panels can be compared at a glance.
            alike = [
                other
                for other in figure.panels
                if isinstance(other, Intervals) and other.x_label == panel.x_label
            ]
            entries = [entry for other in (alike if panel.scorers else [panel]) for entry in other.entries]
            return [IntervalsPlot(panel, palette, Scale.around(entry.estimate for entry in entries))]
        case Lines():
            return lines_plots(panel, palette)
        case Distributions():
            return [DistributionsPlot(panel)]
        case Matrix():
            matrices = [other for other in figure.panels if isinstance(other, Matrix)]
            frame = attrgetter("rows", "columns", "value_label", "scale")
            return [MatrixPlot(panel, [other for other in matrices if frame(other) == frame(panel)])]
        case Scatter():
            return [ScatterPlot(panel, palette)]


class _Page:
    """A canvas measured in points from its top left corner."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.canvas = Canvas(figsize=(width / POINTS_PER_INCH, height / POINTS_PER_INCH))
        self.points = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + self.canvas.transFigure

    def write(self, x: float, y: float, text: str, **properties: Any) -> None:
        self.canvas.text(x, y, text, transform=self.points, **properties)

    def draw(self, placed: Placed, top: float) -> None:
        plot, bottom = placed.plot, top + placed.height
        box = (
            placed.x / self.width,
            1 - bottom / self.height,
            placed.width / self.width,
            placed.height / self.height,
        )
        plot.draw(self.canvas.add_axes(box), placed.width, placed.height)
        for index, line in enumerate(reversed(placed.title)):
            self.write(
                placed.title_x, top - plot.top - 6 - index * (LINE + 1), line, size=TITLE_SIZE, weight="bold"
            )
        for index, line in enumerate(placed.x_label):
            self.write(
                placed.x_label_centre,
                bottom + plot.bottom(placed.width) + 7 + index * LINE,
                line,
                ha="center",
            )
        for index, line in enumerate(reversed(placed.y_label)):
            x = placed.x - plot.left - 3 - index * LINE
            self.write(x, top + placed.height / 2, line, ha="center", rotation=90, rotation_mode="anchor")

    def key(self, x: float, y: float, name: str, look: dict[str, Any]) -> None:
        self.canvas.add_artist(
            Line2D([x, x + 8, x + 16], [y] * 3, transform=self.points, markevery=[1], **look)
        )
        self.write(x + _LEGEND_KEY, y + 2.4, name)


def _draw_page(rows: list[GridRow]) -> Picture:
    legend = {
        name: look for row in rows for placed in row.plots for name, look in placed.plot.legend().items()
    }
    legend = dict(sorted(legend.items(), key=lambda entry: "marker" not in entry[1]))  # Guides go last.
    width = max(row.width for row in rows)
    places = list(_legend_places([label(name) for name in legend], width))
    legend_height = max((y + LINE for _, y in places), default=0)
    page = _Page(width, sum(row.height for row in rows) + legend_height - (0 if legend else 4))
    top = 0.0
    for row in rows:
        for placed in row.plots:
            page.draw(placed, top + row.top)
        top += row.height
    for (x, y), (name, look) in zip(places, legend.items(), strict=True):
        page.key(x, top + y, label(name), look)
    return picture_of(page.canvas)


def _legend_places(names: list[str], width: float) -> Iterator[tuple[float, float]]:
    """Centred columns, as few lines deep as the width allows."""
    for depth in range(1, len(names) + 1):
        columns = [names[start : start + depth] for start in range(0, len(names), depth)]
        widths = [_LEGEND_KEY + widest(column) + 10 for column in columns]
        if sum(widths) <= width or depth == len(names):
            for index in range(len(names)):
                column, line = divmod(index, depth)
                yield (width - sum(widths) + 10) / 2 + sum(widths[:column]), 1 + line * LINE
            return
