"""A dot and an interval on each line: correlations by scorer, rank clusters, a system ranking."""

from copy import copy
from itertools import groupby

from matplotlib.axes import Axes

from reports.figures.plot import Plot, Scale
from reports.figures.style import BAND, GREY, SIZE, label, marker, widest, write_level
from reports.model import Intervals
from reports.palette import NEUTRAL, Palette
from reports.text import absence

_ROW = 10.0


class IntervalsPlot(Plot):
    least_width = 75.0
    stretches = False

    def __init__(self, panel: Intervals, palette: Palette, scale: Scale) -> None:
        self.panel, self.palette, self.scale = panel, palette, scale
        self.title, self.x_label = panel.title, panel.x_label
        self.names = [entry.label for entry in panel.entries]
        self.labels = [label(name) for name in self.names]
        self.left = widest(self.labels) + 5
        if any(entry.cluster is not None for entry in panel.entries):
            self.right = 30

    def height(self, width: float) -> float:
        return _ROW * max(len(self.names), 1) + 4

    def beside(self, neighbour: Plot) -> Plot:
        if not isinstance(neighbour, IntervalsPlot) or neighbour.names != self.names:
            return self
        bare = copy(self)
        bare.labels, bare.left = [], 0
        return bare

    def draw(self, axes: Axes, width: float, height: float) -> None:
        self.scale.put_on_x(axes, width)
        axes.set_ylim(height / _ROW - 0.7, -0.7)
        axes.set_yticks([])
        axes.spines.left.set_visible(False)
        axes.grid(axis="x")
        if self.scale.low < 0 < self.scale.high:
            axes.axvline(0, color=GREY, linewidth=0.5)
        across = axes.get_yaxis_transform()
        for row, text in enumerate(self.labels):
            write_level(axes, -4 / width, row, text, transform=across, ha="right")
        for row, entry in enumerate(self.panel.entries):
            estimate = entry.estimate
            if estimate.value is None:
                write_level(
                    axes,
                    0.03,
                    row,
                    absence(estimate),
                    transform=across,
                    color=GREY,
                    size=SIZE - 1,
                )
                continue
            style = self.palette[entry.label] if self.panel.scorers else NEUTRAL
            if estimate.interval:
                axes.plot(
                    estimate.interval, [row, row], color=style.colour, linewidth=1.1, solid_capstyle="butt"
                )
            axes.plot(estimate.value, row, **marker(style))
        self._shade_bands(axes, width)

    def _shade_bands(self, axes: Axes, width: float) -> None:
        """Every other cluster, or every other row, so that the eye can cross from a name to its dot."""
        clusters = [entry.cluster for entry in self.panel.entries]
        bands = [(cluster, len(list(members))) for cluster, members in groupby(clusters)]
        if all(cluster is None for cluster in clusters):
            bands = [(None, 1)] * len(clusters)
        top = -0.5
        for index, (cluster, size) in enumerate(bands):
            if index % 2 == 0:
                axes.axhspan(top, top + size, color=BAND, linewidth=0, zorder=0)
            if cluster is not None:
                write_level(
                    axes,
                    1 + 3 / width,
                    top + size / 2,
                    f"rank {cluster}",
                    transform=axes.get_yaxis_transform(),
                    color=GREY,
                    size=SIZE - 0.5,
                )
            top += size
