"""Keeps test sentences out of training."""

import unicodedata
from collections.abc import Iterable

from benchmarks.datasets.records import Pair, RatedSet


class _LettersAndDigits(dict[int, int | None]):
    """A table for `str.translate`. Marks stay, since they are the vowels of Nepali and Sinhala."""

    def __missing__(self, code: int) -> int | None:
        self[code] = code if unicodedata.category(chr(code))[0] in "LMN" else None
        return self[code]


_KEPT = _LettersAndDigits()


def sentence_key(text: str) -> str:
    """Equal for spellings that differ only in case, spaces and punctuation, as tokenised copies do."""
    return unicodedata.normalize("NFKC", text).casefold().translate(_KEPT) or text.strip()


def drop_held_out(pairs: Iterable[Pair], *held_out: RatedSet | Iterable[Pair] | Iterable[str]) -> list[Pair]:
    """The pairs whose source is no source of a held-out set: a rated set, pairs, or plain sentences."""
    keys = {
        sentence_key(item if isinstance(item, str) else item[0])
        for held in held_out
        for item in (held.sources() if isinstance(held, RatedSet) else held)
    }
    return [pair for pair in pairs if sentence_key(pair[0]) not in keys]
