"""Turns tokenised corpora back into the running text that models and metrics expect."""

import re
from collections.abc import Iterable

_SPACES = re.compile(" +")


def detokenise(lines: Iterable[str], language: str) -> list[str]:
    if language in ("zh", "ja"):
        # A word segmenter makes each space of the text a token, so only a run of spaces is a real one.
        return [_SPACES.sub(lambda run: " " if len(run[0]) > 1 else "", line) for line in lines]
    from sacremoses import MosesDetokenizer

    moses = MosesDetokenizer(language)
    return [moses.detokenize(line.split()) for line in lines]
