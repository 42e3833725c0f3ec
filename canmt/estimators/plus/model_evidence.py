"""What a CANMT model's two halves say about a translation, token by token."""

from typing import NamedTuple

import numpy as np

from canmt.model.codec import SOURCE, TARGET
from canmt.model.own_model import OwnModel
from canmt.text.words import overlapping, piece_spans, word_spans
from canmt.translation.backends import open_translator
from canmt.translation.translator import Forced

_MOST_CHARACTERS_IN_A_TOKEN = 6


class Tokens(NamedTuple):
    """One text, as the half that predicts it saw it. Its last token is the end mark."""

    log_probs: np.ndarray
    entropies: np.ndarray  # only of the translator
    pieces: list[str]
    truncated: bool
    unknown: float

    @property
    def surprise(self) -> np.ndarray:
        """By how much each token is less likely than the model expects its own choice to be, in nats."""
        return -self.log_probs - self.entropies

    def by_word(self, text: str) -> list[list[int]]:
        return overlapping(word_spans(text), piece_spans(self.pieces[:-1], text))


class Evidence(NamedTuple):
    """The model's token probabilities for one segment, and for its own translation of the source."""

    written: Tokens  # the translation, by the translator
    rebuilt: Tokens  # the source, by the reconstructor
    # The same for the model's own translation, which tell what it can expect on this source.
    own_written: Tokens
    own_rebuilt: Tokens


class ModelEvidence:
    """Runs a CANMT model in both directions, for each segment's `Evidence`."""

    def __init__(self, model: OwnModel, device: str) -> None:
        self._decoding = model.decoding
        self._translator, self._reconstructor = (
            open_translator(half, device=device) for half in (model, model.reconstructor())
        )
        self._spellings = model.codec.tokens()
        self._translator.load()
        self._reconstructor.load()

    def __call__(self, sources: list[str], translations: list[str]) -> list[Evidence]:
        # No more of a source is translated than can be scored.
        longest = _MOST_CHARACTERS_IN_A_TOKEN * self._translator.codec.max_tokens
        own = self._translator.translate([source[:longest] for source in sources], self._decoding)
        both = translations + [output.text for output in own]
        written = self._tokens(self._translator.force(sources * 2, both, entropies=True), TARGET)
        rebuilt = self._tokens(self._reconstructor.force(both, sources * 2), SOURCE)
        return list(map(Evidence, written, rebuilt, written[len(sources) :], rebuilt[len(sources) :]))

    def _tokens(self, results: list[Forced], side: int) -> list[Tokens]:
        return [
            Tokens(
                np.array(forced.log_probs),
                np.array(forced.entropies),
                [self._spellings[side][number] for number in forced.ids],
                forced.truncated,
                forced.unknown,
            )
            for forced in results
        ]
