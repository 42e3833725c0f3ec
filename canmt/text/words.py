"""Words, as the places in a text that can be marked."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypedDict

import regex
from rapidfuzz.distance import Levenshtein

# Chinese has no spaces, so each of its characters stands alone.
WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}\p{N}\u200c\u200d]--\p{Han}]+", regex.VERSION1)
_BYTE = regex.compile("<0x[0-9A-F]{2}>")

Span = tuple[int, int]


class Mark(TypedDict):
    """`text[start:end]` is the word."""

    start: int
    end: int
    doubt: float


def word_spans(text: str) -> list[Span]:
    return [word.span() for word in WORD.finditer(text)]


def piece_spans(pieces: Sequence[str], text: str) -> list[Span | None]:
    """Where in `text` each of a tokenizer's pieces stands, whatever it changed; None if nowhere."""
    spelled = [_spelled(piece) for piece in pieces]
    owners = [
        place for place, character in enumerate(text) if not character.isspace() for _ in character.encode()
    ]
    places: list[int | None] = [None] * sum(map(len, spelled))  # of the pieces' bytes
    for step in Levenshtein.opcodes(b"".join(spelled), "".join(text.split()).encode()):
        if step.tag in ("equal", "replace"):
            places[step.src_start : step.src_end] = owners[step.dest_start : step.dest_end]
    ends = list(accumulate(map(len, spelled), initial=0))
    found = ([place for place in places[start:end] if place is not None] for start, end in pairwise(ends))
    return [(own[0], own[-1] + 1) if own else None for own in found]


def _spelled(piece: str) -> bytes:
    if _BYTE.fullmatch(piece):
        return bytes.fromhex(piece[3:5])
    return "".join(piece.removesuffix("@@").replace("▁", "").split()).encode()


def overlapping(words: Sequence[Span], tokens: Iterable[Span | None]) -> list[list[int]]:
    """For each word, the places of the tokens that have a character of it. The words are in order."""
    found: list[list[int]] = [[] for _ in words]
    ends = [end for _, end in words]
    for place, token in enumerate(tokens):
        word = bisect(ends, token[0]) if token else len(words)
        while token and word < len(words) and words[word][0] < token[1]:
            found[word].append(place)
            word += 1
    return found


def runs(text: str, marks: Iterable[Mark]) -> Iterator[tuple[str, bool]]:
    """The whole text in pieces, each with whether it is marked."""
    position = 0
    for mark in marks:
        yield from ((text[position : mark["start"]], False), (text[mark["start"] : mark["end"]], True))
        position = mark["end"]
    yield text[position:], False
