"""What all figures share: type, greys, markers, and the measuring of text."""

import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.path import Path as Polygon
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Transform, offset_copy

from reports.palette import Style
from reports.text import one_line
from reports.typesetter import CJK_FONTS, SCRIPT_FONTS

SIZE = 7.0
TITLE_SIZE = 8.0
LINE = 9.5
INK, GREY, FAINT, BAND = "#1F2328", "#6B7280", "#E6E8EB", "#F3F4F6"
LONGEST_LABEL = 150

_FAMILIES = ["Noto Sans", "Noto Sans CJK JP"]
_SETTINGS = {
    "font.family": _FAMILIES,
    "font.size": SIZE,
    "text.parse_math": False,
    "text.color": INK,
    # Text stays text in the SVG; Typst then shapes it, with a font for every script.
    "svg.fonttype": "none",
    "svg.hashsalt": "canmt",
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-9, 9),
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {
            "color": GREY,
            "labelcolor": INK,
            "major.size": 2,
            "major.width": 0.5,
            "major.pad": 2,
        }.items()
    },
}


@cache
def _register_fonts() -> None:
    known = len(fontManager.ttflist)
    fontManager.addfont(SCRIPT_FONTS / "NotoSans[wght].ttf")
    fontManager.addfont(CJK_FONTS / "NotoSansCJKjp-Regular.otf")
    # Matplotlib only measures with these, and would warn of a missing bold, which Typst does have.
    fontManager.ttflist += [replace(font, weight=700) for font in fontManager.ttflist[known:]]


@contextmanager
def house_style() -> Iterator[None]:
    """Also shuts out the user's own matplotlib settings."""
    _register_fonts()
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def needs_shaping(text: str) -> bool:
    """Whether it holds combining marks, or letters of a script without case."""
    return any(unicodedata.category(character) in ("Lo", "Mc", "Mn") for character in text)


@cache
def _advance(character: str) -> float:
    if needs_shaping(character) and unicodedata.east_asian_width(character) != "W":
        return (
            0 if unicodedata.category(character) == "Mn" else 0.8
        )  # Generous: matplotlib lacks these fonts.
    font = FontProperties(family=_FAMILIES, size=100)
    between, alone = (
        text_to_path.get_text_width_height_descent(text, font, False)[0] for text in (f"|{character}|", "||")
    )
    return (between - alone) / 100


def width_of(text: str, size: float = SIZE) -> float:
    return size * sum(map(_advance, text))


def widest(texts: list[str]) -> float:
    return max(map(width_of, texts), default=0)


def label(text: str, width: float = LONGEST_LABEL, size: float = SIZE) -> str:
    """Cut in the middle if too wide, since long names tend to differ at their ends."""
    text = shown = one_line(text)
    kept = min(len(text) // 2, int(width))
    while kept and width_of(shown, size) > width:
        shown = f"{text[:kept]}…{text[-kept:]}"
        kept -= 1
    return shown


def wrapped(text: str, width: float, size: float = SIZE) -> list[str]:
    lines: list[str] = []
    for word in one_line(text).split():
        if lines and width_of(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(label(word, width, size))
    return lines


def write_level(
    axes: Axes, x: float, y: float, text: str, transform: Transform, size: float = SIZE, **look: Any
) -> None:
    """Writes text with the middle of its capitals level with `y`."""
    lowered = offset_copy(transform, axes.figure, y=-0.36 * size, units="points")  # type: ignore[arg-type]
    axes.text(x, y, text, transform=lowered, size=size, **look)


def marker(style: Style, size: float = 5.0) -> dict[str, Any]:
    # Matplotlib scales a marker by its farthest coordinate; undo that, so that shapes weigh alike.
    reach = max(abs(coordinate) for corner in style.outline for coordinate in corner)
    return {
        "marker": Polygon([*style.outline, style.outline[0]], closed=True),
        "markersize": size * reach,
        "markeredgewidth": 0,
        "color": style.colour,
    }
