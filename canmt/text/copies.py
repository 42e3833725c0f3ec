"""Finds untranslated copies, which model-based scores tend to rate highest of all."""

import re

from rapidfuzz.fuzz import ratio

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_LEAST_SIMILARITY = 95


def is_copy(source: str, translation: str) -> bool:
    """True when both have nearly the same letters. Numbers and punctuation rightly stay as they are."""
    source, translation = (_NOT_LETTERS.sub("", text.casefold()) for text in (source, translation))
    return bool(source) and ratio(source, translation, score_cutoff=_LEAST_SIMILARITY) > 0
