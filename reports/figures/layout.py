"""Arranges a figure's plots in a grid as wide as a page's text, and breaks it where a page would end."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from reports.figures.plot import Plot
from reports.figures.style import LINE, TITLE_SIZE, wrapped

TEXT_WIDTH = 482.0
_PAGE_HEIGHT = 570.0
_GAP = 9.0
_MOST_COLUMNS = 4
_BOLD_TITLE = 1.09 * TITLE_SIZE  # Measured in the regular weight, which is this much narrower.


@dataclass(frozen=True)
class Placed:
    """A plot's axes, measured from the top left of its row, and its lettering broken into lines."""

    plot: Plot
    x: float
    width: float
    height: float
    title: list[str]
    title_x: float
    x_label: list[str]
    x_label_centre: float
    y_label: list[str]


@dataclass(frozen=True)
class GridRow:
    plots: list[Placed]

    @property
    def top(self) -> float:
        return 6 + max(placed.plot.top + (LINE + 1) * len(placed.title) for placed in self.plots)

    @property
    def height(self) -> float:
        return (
            self.top
            + _GAP
            + max(
                placed.height + placed.plot.bottom(placed.width) + LINE * len(placed.x_label)
                for placed in self.plots
            )
        )

    @property
    def width(self) -> float:
        return max(placed.x + placed.width + placed.plot.right for placed in self.plots)


def arrange(plots: list[Plot]) -> list[list[GridRow]]:
    """The rows of each page."""
    columns = _column_count(plots)
    pages: list[list[GridRow]] = [[]]
    for row in _place(_grid(plots, columns)):
        if pages[-1] and sum(other.height for other in pages[-1]) + row.height > _PAGE_HEIGHT:
            pages.append([])
        pages[-1].append(row)
    return pages


def _column_count(plots: list[Plot]) -> int:
    """As many as fit. Where one kind of plot leads a run of another, each run gets a row of its own."""
    leaders = [index for index, plot in enumerate(plots) if type(plot) is type(plots[0])]
    if len(leaders) < len(plots):
        choices = [leaders[1] if len(leaders) > 1 else len(plots), 2]
    else:
        counts = range(min(len(plots), _MOST_COLUMNS), 1, -1)
        # The fewest columns that need no more rows, so that the last row is as full as it can be.
        choices = [math.ceil(len(plots) / math.ceil(len(plots) / count)) for count in counts]
    return next((count for count in choices if _spare_width(_grid(plots, count)) >= 0), 1)


def _grid(plots: list[Plot], columns: int) -> list[list[Plot]]:
    rows = [plots[start : start + columns] for start in range(0, len(plots), columns)]
    return [[row[0], *(plot.beside(left) for left, plot in pairwise(row))] for row in rows]


def _columns(grid: list[list[Plot]]) -> list[list[Plot]]:
    return [[row[index] for row in grid if index < len(row)] for index in range(len(grid[0]))]


def _y_label(plot: Plot) -> list[str]:
    return wrapped(plot.y_label, plot.height(plot.least_width) + 24)


def _margins(column: list[Plot]) -> tuple[float, float]:
    left = max(plot.left + LINE * len(_y_label(plot)) + 2 for plot in column)
    return left, max(plot.right for plot in column)


def _spare_width(grid: list[list[Plot]]) -> float:
    used = sum(
        sum(_margins(column)) + max(plot.least_width for plot in column) + _GAP for column in _columns(grid)
    )
    return TEXT_WIDTH + _GAP - used


def _place(grid: list[list[Plot]]) -> list[GridRow]:
    columns = _columns(grid)
    least = [max(plot.least_width for plot in column) for column in columns]
    wanted = [
        max(plot.best_width for plot in column) - width for column, width in zip(columns, least, strict=True)
    ]
    granted = min(_spare_width(grid) / max(sum(wanted), 1), 1)
    rows = [GridRow([]) for _ in grid]
    edge = 0.0
    for column, least_width, extra in zip(columns, least, wanted, strict=True):
        left, right = _margins(column)
        width = least_width + granted * extra
        for row, plot in zip(rows, column, strict=False):
            row.plots.append(_lettered(plot, edge, left, width, right))
        edge += left + width + right + _GAP
    return [_levelled(row) for row in rows]


def _lettered(plot: Plot, edge: float, left: float, width: float, right: float) -> Placed:
    """Lettering that is too long for the axes alone spreads over the margins too."""
    whole = left + width + right
    title, title_x = wrapped(plot.title, width + right, _BOLD_TITLE), edge + left
    if len(title) > 1 and left > 50:
        title, title_x = wrapped(plot.title, whole, _BOLD_TITLE), edge + 2
    x_label, centre = wrapped(plot.x_label, width + 8), edge + left + width / 2
    if len(x_label) > 1 and left > 50:
        x_label, centre = wrapped(plot.x_label, whole), edge + whole / 2
    return Placed(
        plot, edge + left, width, plot.height(width), title, title_x, x_label, centre, _y_label(plot)
    )


def _levelled(row: GridRow) -> GridRow:
    """Plots whose height is free take that of the tallest beside them."""
    tallest = max((placed.height for placed in row.plots if placed.plot.stretches), default=0)
    return GridRow(
        [replace(placed, height=tallest) if placed.plot.stretches else placed for placed in row.plots]
    )
