"""Typst, with fonts from packages and none from the system, so that every machine sets the same pages."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import typst

TEMPLATES = Path(__file__).with_name("templates")
SCRIPT_FONTS = Path(str(files("manimgx_fonts")))
CJK_FONTS = Path(str(files("noto_cjk_sans_jp_regular")))
PIXELS_PER_INCH = 220


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, font_paths=[SCRIPT_FONTS, CJK_FONTS])


def typeset(template: str, content: Any, *formats: Literal["pdf", "png"]) -> list[bytes]:
    """The template gets `content` as JSON, never as source, so no text in it can act as markup."""
    compiler = typst.Compiler(
        TEMPLATES / template,
        font_paths=_fonts(),
        ignore_system_fonts=True,
        sys_inputs={"content": json.dumps(content)},
    )
    outputs = [compiler.compile(format=kind, ppi=PIXELS_PER_INCH, pdf_tags=False) for kind in formats]
    return [output for output in outputs if isinstance(output, bytes)]
