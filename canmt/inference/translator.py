"""Translates and scores text in one direction, whatever the model and back end."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from canmt.inference.interfaces import Backend, Codec, Ids
from canmt.model.config import Decoding
from canmt.neural.batching import map_batched

_SEARCH_TOKENS = 4096  # in one batch, over all beams
_SCORING_TOKENS = 2048
_LIMIT_STEP = 16
_AFTER_SENTENCE = re.compile(r"(?<=[.!?…।])\s+|(?<=[。！？])\s*")


class Output(NamedTuple):
    parts: list[tuple[str, str]]  # sources and translations: several, if the input had to be split
    cut_off: bool  # search met its length limit before the end mark

    @property
    def text(self) -> str:
        return " ".join(translation for _, translation in self.parts if translation)


class Forced(NamedTuple):
    log_probs: list[float]  # of each token, the end mark included
    truncated: bool


class EncodedPair(NamedTuple):
    source: Ids
    target: Ids
    truncated: bool


def encode_pairs(codec: Codec, sources: Sequence[str], targets: Sequence[str]) -> list[EncodedPair]:
    """Over-long text keeps its start and its end mark."""
    limit = codec.max_tokens

    def clipped(ids: Ids) -> Ids:
        return ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:]

    return [
        EncodedPair(clipped(source), clipped(target), max(len(source), len(target)) > limit)
        for source, target in zip(codec.encode_sources(sources), codec.encode_targets(targets), strict=True)
    ]


class Translator:
    def __init__(self, codec: Codec, load_backend: Callable[[], Backend]) -> None:
        self.codec, self.load = codec, cache(load_backend)

    def force(self, sources: Sequence[str], targets: Sequence[str]) -> list[Forced]:
        pairs = encode_pairs(self.codec, sources, targets)
        ids = [(pair.source, pair.target) for pair in pairs]
        results = map_batched(self.load().log_probs, ids, lambda pair: max(map(len, pair)), _SCORING_TOKENS)
        given = len(self.codec.target_prefix)
        return [Forced(result[given:], pair.truncated) for result, pair in zip(results, pairs, strict=True)]

    def translate(self, texts: Sequence[str], decoding: Decoding) -> list[Output]:
        """A text too long for the model is translated sentence by sentence, and a blank one stays blank."""
        encoded = self.codec.encode_sources(texts)
        split = [self._parts(text, ids) for text, ids in zip(texts, encoded, strict=True)]
        found = self._search([ids for parts in split for text, ids in parts if text.strip()], decoding)
        return [
            Output(
                [(text, self.codec.decode(found[ids]) if text.strip() else "") for text, ids in parts],
                any(found[ids][-1] != self.codec.end for text, ids in parts if text.strip()),
            )
            for parts in split
        ]

    def _parts(self, text: str, ids: Ids) -> list[tuple[str, Ids]]:
        # Half the limit, since the translation may be longer than its source.
        if len(ids) <= self.codec.max_tokens // 2 or len(text := text.strip()) < 2:
            return [(text, ids)]
        pieces = [piece for piece in _AFTER_SENTENCE.split(text) if piece]
        if len(pieces) == 1:
            middle = len(text) // 2
            middle = max(text.rfind(" ", middle // 2, middle + 1), 0) or middle
            pieces = [text[:middle], text[middle:].lstrip()]
        encoded = zip(pieces, self.codec.encode_sources(pieces), strict=True)
        return [part for piece in encoded for part in self._parts(*piece)]

    def _search(self, sources: list[Ids], decoding: Decoding) -> dict[Ids, Ids]:
        # A batch shares one length limit, so each source must set its own, whatever its neighbours.
        by_limit = defaultdict(list)
        for ids in sources:
            by_limit[min(_LIMIT_STEP * (2 * len(ids) // _LIMIT_STEP + 2), self.codec.max_tokens - 1)].append(
                ids
            )
        found: dict[Ids, Ids] = {}
        for limit, group in by_limit.items():
            search = partial(
                self.load().search, prefix=self.codec.target_prefix, decoding=decoding, limit=limit
            )
            results = map_batched(search, group, len, _SEARCH_TOKENS // decoding.beam_size)
            found.update(zip(group, results, strict=True))
        return found
