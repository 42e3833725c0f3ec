"""XLIFF 1.2, through the Translate Toolkit."""

from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree
from translate.storage.xliff import xlifffile

from canmt.errors import InputError
from canmt.languages import LanguagePair, language_of
from canmt.review.codes import readable
from canmt.review.inline import Inline
from canmt.review.units import ALREADY_MARKED, Document, Message, Origin, Unit, whole_file
from canmt.storage import atomic_file

_APPROVED_STATES = ("final", "signed-off")
_UNTRANSLATED_STATES = ("new", "needs-translation")
_QUALIFIERS = {
    Origin.in_context: "x-in-context-match",
    Origin.exact: "exact-match",
    Origin.fuzzy: "fuzzy-match",
    Origin.machine: "mt-suggestion",
}
_SEGMENTS = ".//{*}mrk[@mtype='seg']"
_KEEPS_SPACE = "ancestor-or-self::*[@xml:space][1]/@xml:space = 'preserve'"


class _Part(NamedTuple):
    """Where a message goes: the whole target, or the segment with this id."""

    segment: str | None
    inline: Inline


class XliffDocument(Document):
    def __init__(self, path: Path) -> None:
        content = whole_file(path)
        try:
            self._file = xlifffile.parsestring(content)
        except (etree.XMLSyntaxError, ValueError, AssertionError, StopIteration) as error:
            cause = (
                "it is XLIFF 2" if "2.x" in str(error) else str(error) or "it has no <xliff> with a <file>"
            )
            raise InputError(f"{path} is not readable XLIFF 1.2: {cause}") from None
        self._headers = self._file.document.findall("{*}file")
        stated = [
            {each.get(f"{side}-language", "") for each in self._headers} - {""}
            for side in ("source", "target")
        ]
        if several := next((tags for tags in stated if len(set(map(language_of, tags))) > 1), None):
            raise InputError(f"{path} has files in {' and '.join(sorted(several))}; split it by language")
        self.languages = min(stated[0], default=""), min(stated[1], default="")
        self.units = []
        self._places: list[tuple[Any, list[_Part]]] = []
        for entry in self._file.units:
            try:
                self._add(entry)
            except InputError as error:
                raise InputError(f"{path}, unit {entry.xmlelement.get('id')}: {error}") from None

    def set_language(self, lang: LanguagePair) -> None:
        for header in self._headers:
            header.set("target-language", header.get("target-language") or lang.target)

    def _add(self, entry: Any) -> None:
        node = entry.xmlelement
        source, segmented, target = (node.find(f"{{*}}{name}") for name in ("source", "seg-source", "target"))
        if source is None or node.xpath("ancestor-or-self::*[@translate][1]/@translate = 'no'"):
            return
        state = "" if target is None else target.get("state", "")
        approved = entry.isapproved() or state in _APPROVED_STATES
        sources, targets = _segments(segmented), _segments(target)
        if not sources or (target is not None and not targets and "".join(target.itertext()).strip()):
            sources, targets = {None: source}, {} if target is None else {None: target}
        parts, messages = [], []
        for segment, element in sources.items():
            inline = Inline()
            texts = [inline.read(each) for each in (element, targets.get(segment)) if each is not None]
            if not element.xpath(_KEEPS_SPACE):
                texts = [" ".join(text.split()) if "\n" in text else text for text in texts]
            message = Message(texts[0], "".join(texts[1:]))
            # Tools fill a new unit's target with its source.
            copied = message.target == message.source and state in _UNTRANSLATED_STATES and not approved
            if copied or not readable(message.target).strip():
                message.target = ""
            elif state.startswith("needs-"):
                message.reasons.append(ALREADY_MARKED)
            if message.source.strip():
                parts.append(_Part(segment, inline))
                messages.append(message)
        if any(readable(message.source).strip() for message in messages):
            self.units.append(Unit(f"unit {node.get('id', '')}", messages, node.get("resname", ""), approved))
            self._places.append((entry, parts))

    def write(self, path: Path) -> None:
        for unit, (entry, parts) in zip(self.units, self._places, strict=True):
            node = entry.xmlelement
            if not unit.approved:
                _write_target(node, unit, parts)
            for note in node.findall("{*}note[@from='canmt']"):
                node.remove(note)
            entry.addnote("; ".join([unit.note(), *unit.reasons]), origin="canmt")
        # Not the Toolkit's own writer, which indents anew, also inside segments.
        with atomic_file(path) as partial, partial.open("wb") as file:
            self._file.document.write(file, encoding="UTF-8", xml_declaration=True)


def _segments(element: Any) -> dict[str | None, Any]:
    return {} if element is None else {mark.get("mid", ""): mark for mark in element.iterfind(_SEGMENTS)}


def _write_target(node: Any, unit: Unit, parts: list[_Part]) -> None:
    source, segmented, target = (node.find(f"{{*}}{name}") for name in ("source", "seg-source", "target"))
    if target is None:
        target = node.makeelement(source.tag.removesuffix("source") + "target")
        (before := source if segmented is None else segmented).addnext(target)
        target.tail, before.tail = before.tail, node.text
    if parts[0].segment is not None and not _segments(target):
        target.text, target[:] = segmented.text, list(map(deepcopy, segmented))
    places = {None: target} | _segments(target)
    for message, part in zip(unit.messages, parts, strict=True):
        if message.origin != Origin.existing:
            if part.segment not in places:
                tag = segmented.tag.removesuffix("seg-source") + "mrk"
                places[part.segment] = etree.SubElement(target, tag, mtype="seg", mid=part.segment)
            part.inline.write(places[part.segment], message.target)
    if filled := unit.origin in _QUALIFIERS:
        target.set("state-qualifier", _QUALIFIERS[unit.origin])
    if unit.reasons and not target.get("state", "").startswith("needs-review"):
        target.set("state", "needs-review-translation")
    elif filled and not unit.reasons:
        target.set("state", "translated")
