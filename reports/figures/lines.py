"""A series for each scorer: curves over numbers, or markers with intervals over categories."""

import math
from typing import Any

from matplotlib.axes import Axes

from reports.figures.plot import Categories, Plot, Scale
from reports.figures.style import BAND, GREY, marker
from reports.model import Estimate, Lines, Series
from reports.palette import Palette

_GUIDE_DASHES = [(0, (4, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5))]
_MARKERS_ON_A_CURVE = 4


class _SeriesPlot(Plot):
    best_width = 300.0

    def __init__(self, panel: Lines, palette: Palette) -> None:
        self.panel, self.palette = panel, palette
        self.title, self.x_label, self.y_label = panel.title, panel.x_label, panel.y_label
        self.y_scale = Scale.around(point for series in panel.series for point in series.points)
        self.left = self.y_scale.label_room()

    def legend(self) -> dict[str, dict[str, Any]]:
        return {series.name: self._look(series) for series in self.panel.series}

    def _look(self, series: Series) -> dict[str, Any]:
        if series.guide:
            place = [other.name for other in self.panel.series if other.guide].index(series.name)
            return {"color": GREY, "linewidth": 0.8, "linestyle": _GUIDE_DASHES[place % len(_GUIDE_DASHES)]}
        return {**marker(self.palette[series.name]), "linewidth": 0.9 if self.panel.ordered else 0}

    def _first_on_top(self) -> list[tuple[int, Series]]:
        return list(enumerate(self.panel.series))[::-1]


class CurvesPlot(_SeriesPlot):
    def draw(self, axes: Axes, width: float, height: float) -> None:
        x = [float(value) for value in self.panel.x]
        Scale.around(map(Estimate, x), margin=0.02).put_on_x(axes, width)
        self.y_scale.put_on_y(axes)
        every = max(len(x) // _MARKERS_ON_A_CURVE, 1)
        for index, series in self._first_on_top():
            look = self._look(series)
            if any(point.interval for point in series.points):
                low, high = zip(
                    *(point.interval or (math.nan, math.nan) for point in series.points), strict=True
                )
                axes.fill_between(x, low, high, color=look["color"], alpha=0.12, linewidth=0)
            axes.plot(x, _values(series), markevery=((index + 1) % every, every), **look)


class CategoriesPlot(_SeriesPlot):
    def __init__(self, panel: Lines, palette: Palette) -> None:
        super().__init__(panel, palette)
        self.categories = Categories([str(name) for name in panel.x])
        slot = 10 + (0.9 if panel.ordered else 2.6) * len(panel.series)
        self.least_width = max(self.least_width, slot * len(panel.x))
        self.best_width = max(self.best_width, 2 * self.least_width)
        self.left = max(self.left, self.categories.overhang(self.least_width))

    def bottom(self, width: float) -> float:
        return self.categories.room(width)

    def draw(self, axes: Axes, width: float, height: float) -> None:
        self.categories.put_on_x(axes, width)
        self.y_scale.put_on_y(axes)
        places, count = range(len(self.panel.x)), len(self.panel.series)
        if not self.panel.ordered:
            for place in places[::2]:
                axes.axvspan(place - 0.5, place + 0.5, color=BAND, linewidth=0, zorder=0)
        # Series stand side by side within a category, so that their intervals do not cover each other.
        step = min(0.06, 0.45 / max(count, 1)) if self.panel.ordered else min(0.15, 0.8 / max(count, 1))
        for index, series in self._first_on_top():
            look = self._look(series)
            x = [place + (0 if series.guide else step * (index - (count - 1) / 2)) for place in places]
            bars = [
                (place, *point.interval)
                for place, point in zip(x, series.points, strict=True)
                if point.interval
            ]
            if bars:
                axes.vlines(*zip(*bars, strict=True), color=look["color"], linewidth=0.6)
            axes.plot(x, _values(series), **look)


def _values(series: Series) -> list[float]:
    return [math.nan if point.value is None else point.value for point in series.points]
