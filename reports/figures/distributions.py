"""Stacked bars of the share that each quality level takes."""

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from reports.figures.plot import Categories, Plot
from reports.figures.style import INK, SIZE, label, widest, write_level
from reports.model import Distributions

_SMALLEST_LABELLED_SHARE = 0.07


class DistributionsPlot(Plot):
    left = 24.0
    least_width = 80.0
    best_width = 110.0

    def __init__(self, panel: Distributions) -> None:
        self.panel = panel
        self.title, self.x_label, self.y_label = panel.title, panel.x_label, panel.y_label
        self.categories = Categories(panel.x)
        self.levels = [label(level, 80) for level in panel.levels]
        self.right = widest(self.levels) + 18

    def bottom(self, width: float) -> float:
        return self.categories.room(width)

    def draw(self, axes: Axes, width: float, height: float) -> None:
        self.categories.put_on_x(axes, width)
        axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
        axes.set_ylim(0, 1)
        count = len(self.levels)
        # Greys, since colours stand for scorers.
        darkness = [0.2 + 0.62 * level / max(count - 1, 1) for level in range(count)]
        greys = [colormaps["Greys"](share) for share in darkness]
        for place, shares in enumerate(self.panel.shares):
            base = 0.0
            for level, share in enumerate(shares):
                axes.add_artist(
                    Rectangle((place - 0.38, base), 0.76, share, fc=greys[level], ec="white", lw=0.5)
                )
                if share >= _SMALLEST_LABELLED_SHARE:
                    ink = "white" if darkness[level] > 0.55 else INK
                    write_level(
                        axes,
                        place,
                        base + share / 2,
                        f"{100 * share:.0f}",
                        axes.transData,
                        ha="center",
                        color=ink,
                        size=SIZE - 1,
                    )
                base += share
        for level, name in enumerate(self.levels):
            middle = 0.5 + (level - (count - 1) / 2) * 10 / height
            corner = (1 + 4 / width, middle - 3 / height)
            axes.add_artist(
                Rectangle(
                    corner, 6 / width, 6 / height, fc=greys[level], transform=axes.transAxes, clip_on=False
                )
            )
            write_level(axes, 1 + 13 / width, middle, name, transform=axes.transAxes)
