"""A drawn figure, as Typst takes it."""

import io
from dataclasses import dataclass

from matplotlib.colors import to_hex
from matplotlib.figure import Figure as Canvas
from matplotlib.text import Text

from reports.figures.style import needs_shaping

POINTS_PER_INCH = 72


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    y: float
    across: str
    down: str
    angle: float
    size: float
    weight: str
    colour: str


@dataclass(frozen=True)
class Picture:
    svg: str
    width: float
    height: float
    labels: list[Label]


def picture_of(canvas: Canvas) -> Picture:
    """Typst misplaces vowel signs inside an SVG, so labels in such scripts are set on top of it instead."""
    width, height = (float(inches) * POINTS_PER_INCH for inches in canvas.get_size_inches())
    texts = [
        *canvas.texts,
        *(text for axes in canvas.axes for text in (*axes.texts, *axes.get_xticklabels())),
    ]
    labels = []
    for text in texts:
        if needs_shaping(text.get_text()):
            labels.append(_label(text, POINTS_PER_INCH / canvas.dpi, height))
            text.set_visible(False)
    output = io.StringIO()
    canvas.savefig(output, format="svg", metadata={"Date": None, "Creator": None})
    return Picture(output.getvalue(), width, height, labels)


def _label(text: Text, points_per_pixel: float, height: float) -> Label:
    x, y = text.get_transform().transform(text.get_position()) * points_per_pixel
    return Label(
        text.get_text(),
        float(x),
        height - float(y),
        text.get_horizontalalignment(),
        text.get_verticalalignment(),
        float(text.get_rotation()),
        float(text.get_fontsize()),
        "bold" if text.get_fontweight() == "bold" else "regular",
        to_hex(text.get_color()),
    )
