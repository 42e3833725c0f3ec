"""Reads a TMX translation memory, a unit at a time."""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from canmt.errors import InputError
from canmt.languages import LanguagePair, language_of
from canmt.review.inline import Inline

MAX_ENTRIES = 2_000_000
MAX_CHARACTERS = 500_000_000
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# The properties in which memoQ, OmegaT and the Translate Toolkit keep a unit's context.
_CONTEXTS = {
    **dict.fromkeys(("x-context-pre", "prev"), "before"),
    **dict.fromkeys(("x-context-post", "next"), "after"),
    **dict.fromkeys(("x-context", "context", "id"), "key"),
}


class Entry(NamedTuple):
    source: str
    target: str
    date: str
    before: str | None = None  # the source before it; None: not stated
    after: str | None = None
    key: str = ""


def read_tmx(path: Path, lang: LanguagePair, wanted_tags: str) -> list[Entry]:
    """Of several variants of the target language, `wanted_tags` must name one, like pt-BR."""
    by_variant: dict[str, list[Entry]] = defaultdict(list)
    languages: set[str] = set()
    count = size = 0
    try:
        for unit in _units(path):
            segments = {_tag(segment.getparent()): segment for segment in unit.iterfind("{*}tuv/{*}seg")}
            languages.update(segments)
            sources, targets = (
                [tag for tag in segments if language_of(tag) == language] for language in lang
            )
            for tag in targets if sources else ():
                by_variant[tag].append(entry := _entry(unit, segments[sources[0]], segments[tag]))
                count, size = count + 1, size + len(entry.source) + len(entry.target)
            if count > MAX_ENTRIES or size > MAX_CHARACTERS:
                raise InputError(f"over the limit of {MAX_ENTRIES:,} units or {MAX_CHARACTERS:,} characters")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (etree.XMLSyntaxError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is not a readable TMX file: {error}") from None
    if not by_variant:
        raise InputError(
            f"{path} has no {lang} units; its languages: {', '.join(sorted(languages)) or 'none'}"
        )
    variants = sorted(set(by_variant) - {lang.target})
    if len(variants) > 1:
        if len(named := [tag for tag in variants if tag in wanted_tags.lower().replace("_", "-")]) != 1:
            example = f"{lang.source}:{lang.target}{variants[0][len(lang.target) :].upper()}"
            raise InputError(f"{path} has {' and '.join(variants)}; name one, like --lang {example}")
        variants = named
    entries = (entry for tag in (lang.target, *variants) for entry in by_variant[tag])
    return [entry for entry in entries if entry.source.strip() and entry.target.strip()]


def _tag(version: Any) -> str:
    return (version.get(_XML_LANG) or version.get("lang") or "").strip().lower().replace("_", "-")


def _units(path: Path) -> Iterator[Any]:
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        for _, unit in etree.iterparse(
            file, tag="{*}tu", resolve_entities=False, no_network=True, load_dtd=False
        ):
            yield unit
            unit.clear()
            while unit.getprevious() is not None:
                del unit.getparent()[0]


def _entry(unit: Any, source: Any, target: Any) -> Entry:
    inline = Inline()
    context: dict[str, str] = {}
    for prop in unit.iter("{*}prop"):
        if role := _CONTEXTS.get(prop.get("type", "").lower()):
            context.setdefault(role, re.sub(r"</?seg>", "", prop.text or "").strip())
    holders = (target.getparent(), unit)
    dates = (holder.get(name) for name in ("changedate", "creationdate") for holder in holders)
    return Entry(inline.read(source), inline.read(target), next(filter(None, dates), ""), **context)
