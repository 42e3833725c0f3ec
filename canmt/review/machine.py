"""Translates messages so that their line breaks, tags and placeholders come through."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count, pairwise
from typing import TYPE_CHECKING

import regex

from canmt.review.codes import CODE, has_words, keeps_codes, tag_of, with_edges_of
from canmt.review.units import Message, Origin

if TYPE_CHECKING:
    from canmt.inference.translator import Output

Translate = Callable[[list[str]], Sequence["Output"]]

_IN_PIECES = "translated in pieces, between its tags or placeholders"
_LINE_BREAKS = regex.compile(r"([\n\r\t]+)")
_UNWRITABLE = regex.compile(r"[\x00-\x1f\ufffe\uffff\U00100000-\U0010FFFD]")


class _Line:
    """One line as the model sees it: numbers stand in for placeholders, since models copy those."""

    def __init__(self, text: str) -> None:
        self.before, self.core, self.after = _peeled(text)
        self.stand_ins: dict[str, str] = {}
        self.spans: list[tuple[str, str, str]] = []  # opening tag, text, closing tag
        self.plain = self._without_codes()

    def _without_codes(self) -> str | None:
        """None where tags are nested or unpaired."""
        numbers = (each for each in map(str, count(23, 11)) if each not in self.core)
        plain, position, opened, number = "", 0, None, ""
        for code in CODE.finditer(self.core):
            plain, position = plain + self.core[position : code.start()], code.end()
            name, kind = tag_of(code[0]) if code["tag"] else (None, "alone")
            if kind == "alone" and number and plain.endswith(number):
                self.stand_ins[number] += code[0]
            elif kind == "alone":
                self.stand_ins[number := next(numbers)] = code[0]
                plain += number
            elif kind == "open" and opened is None:
                opened = code[0], len(plain)
            elif kind == "close" and opened and tag_of(opened[0])[0] == name:
                self.spans.append((opened[0], plain[opened[1] :].strip(), code[0]))
                opened = None
            else:
                return None
        return None if opened else plain + self.core[position:]

    def requests(self) -> list[str]:
        return (
            [self.plain, *(text for _, text, _ in self.spans)] if self.plain and has_words(self.core) else []
        )

    def whole(self, found: Mapping[str, str]) -> str | None:
        """None if a stand-in was lost, or a tagged span's own translation is not in the sentence's."""
        if not has_words(self.core):
            return self.core
        if self.plain is None:
            return None
        text = found.get(self.plain, self.plain)
        places = []
        for opening, source, closing in self.spans:
            wanted = (
                found.get(source, source) if source[-1:] in ".!?" else found.get(source, source).rstrip(".!?")
            )
            matches = list(regex.finditer(rf"(?<!\w){regex.escape(wanted)}(?!\w)", text, regex.IGNORECASE))
            if len(matches) != 1:
                return None
            places += [(matches[0].start(), 1, opening), (matches[0].end(), 0, closing)]
        if [kind for _, kind, _ in sorted(places)] != [1, 0] * len(self.spans):
            return None
        parts, end = [], 0
        for place, _, tag in [*sorted(places), (len(text), 0, "")]:
            parts += [
                regex.sub(
                    r"[0-9]+", lambda number: self.stand_ins.get(number[0], number[0]), text[end:place]
                ),
                tag,
            ]
            end = place
        return "".join(parts) if keeps_codes(self.core, "".join(parts)) else None

    def pieces(self) -> list[str]:
        """Text and codes in turn."""
        edges = [0, *(edge for code in CODE.finditer(self.core) for edge in code.span()), len(self.core)]
        return [self.core[start:end] for start, end in pairwise(edges)]

    def in_pieces(self, found: Mapping[str, str]) -> str:
        return "".join(
            with_edges_of(piece, _ended_like(piece.strip(), found[piece.strip()]))
            if place % 2 == 0 and has_words(piece)
            else piece
            for place, piece in enumerate(self.pieces())
        )


def _ended_like(source: str, translation: str) -> str:
    """A model ends a fragment with a full stop, as it would a sentence."""
    return translation.rstrip(".!。") if source[-1:].isalnum() else translation


def _peeled(text: str) -> tuple[str, str, str]:
    """White space and tags at the edges, which the model need not see; and between them the rest."""
    tags = [code for code in CODE.finditer(text) if code["tag"]]
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    while tags:
        first, last = tags[0], tags[-1]
        name = tag_of(first[0])[0]
        if first.start() == start and tag_of(first[0])[1] == "alone":
            start = tags.pop(0).end()
        elif last.end() == end and tag_of(last[0])[1] == "alone":
            end = tags.pop().start()
        elif (
            (first.start(), last.end()) == (start, end)
            and [tag_of(tag[0])[1] for tag in tags if tag_of(tag[0])[0] == name] == ["open", "close"]
            and tag_of(last[0])[0] == name
        ):
            start, end = tags.pop(0).end(), tags.pop().start()
        else:
            break
        inner = text[start:end]
        start, end = start + len(inner) - len(inner.lstrip()), start + len(inner.rstrip())
    return text[:start], text[start:end], text[max(start, end) :]


def translate_messages(messages: Sequence[Message], translate: Translate) -> None:
    found: dict[str, str] = {}
    cut_off: set[str] = set()

    def request(texts: Iterable[str]) -> None:
        if new := [text for text in dict.fromkeys(texts) if text not in found and has_words(text)]:
            for text, output in zip(new, translate(new), strict=True):
                found[text] = _UNWRITABLE.sub("", output.text)
                cut_off.update([text] * output.cut_off)

    lines = {text: _Line(text) for message in messages for text in _LINE_BREAKS.split(message.source)}
    request(text for line in lines.values() for text in line.requests())
    whole = {text: line.whole(found) for text, line in lines.items()}
    pieces = {
        text: [piece.strip() for piece in lines[text].pieces()[::2]] for text in lines if whole[text] is None
    }
    request(piece for own in pieces.values() for piece in own)
    for message in messages:
        message.origin, message.target = Origin.machine, ""
        for text in _LINE_BREAKS.split(message.source):
            line, core = lines[text], whole[text]
            message.target += (
                line.before
                + (line.in_pieces(found) if core is None else _ended_like(line.core, core))
                + line.after
            )
            message.reasons += [_IN_PIECES] * (core is None)
            message.reasons += ["cut off at the length limit"] * (
                not cut_off.isdisjoint(pieces.get(text, [line.plain]))
            )
