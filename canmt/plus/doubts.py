"""How doubtful each word is. At 1 or more, it is marked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from canmt.text.words import Mark, word_spans

if TYPE_CHECKING:
    from canmt.plus.model_evidence import Tokens

_NEIGHBOURS = 0.5  # errors come in runs
_NAT_BESIDE_ENCODER = 0.025
# Where marks agreed best with the word tags of MLQE-PE's dev split.
_MARKED_NATS, _MARKED_MISMATCH, _USUAL_NATS = 5.0, 0.425, 3.0
_UNTRANSLATED = 0.5


def word_doubts(
    text: str,
    tokens: "Tokens | None",
    matches: Sequence[float | None] | None,
    untranslated: Sequence[bool] = (),
) -> np.ndarray:
    """From the model's least likely token in each word, or the encoder's worst-matched one, or both."""
    count = len(word_spans(text))
    nats = np.full(count, _USUAL_NATS)
    if tokens:
        nats = np.array([-tokens.log_probs[own].min(initial=0) for own in tokens.by_word(text)])
    if matches is None or not count:
        doubts = nats / _MARKED_NATS
    else:
        gaps = np.array([0 if match is None else 1 - match for match in matches])
        around = np.convolve(np.pad(gaps, 1, "edge"), [0.5, 0, 0.5], "valid")
        doubts = (gaps + _NEIGHBOURS * around + _NAT_BESIDE_ENCODER * (nats - _USUAL_NATS)) / _MARKED_MISMATCH
    return np.maximum(doubts, 0) + _UNTRANSLATED * np.array(untranslated or [False] * count)


def marks(text: str, doubts: np.ndarray, least: float) -> list[Mark]:
    return [
        Mark(start=start, end=end, doubt=round(doubt, 3))
        for (start, end), doubt in zip(word_spans(text), doubts.tolist(), strict=True)
        if doubt >= least
    ]
