"""Translates and scores text in one direction, whatever the model and back end."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple, Protocol

from canmt.model.codec import SOURCE, TARGET, Codec, Ids
from canmt.model.config import Decoding
from canmt.neural.batching import map_batched, run_batches, sorted_batches
from canmt.text.sentences import join_sentences, split_sentences
from canmt.windows import windows

_SCORING_TOKENS = 2048
_LOGITS_AT_ONCE = 1 << 26
_SEARCH_TOKENS = 4096  # in one batch, over all beams
_LIMIT_STEP = 16
_MAX_TOKENS_UNSPLIT = 16  # a model that learnt from single sentences drops some when it is given several


class Backend(Protocol):
    """Runs a network on token ids."""

    batches_at_once: int

    def search(
        self, sources: list[Ids], prefix: Ids, decoding: Decoding, limit: int, count: int
    ) -> list[list[Ids]]:
        """The `count` best targets of at most `limit` tokens for each source, best first."""

    def log_probs(self, pairs: list[tuple[Ids, Ids]]) -> list[list[float]]:
        """The log-probability of each target token, given its source and the tokens before it."""

    def log_probs_and_entropies(self, pairs: list[tuple[Ids, Ids]]) -> list[list[list[float]]]:
        """For each pair, its tokens' log-probabilities, and the entropy at each of their places."""


class Reranker(Protocol):
    """Chooses among the hypotheses of a beam."""

    candidates: int

    def choose(self, sources: list[tuple[str, list[str]]]) -> list[int]:
        """The place of the best of each source's candidate translations."""


class Output(NamedTuple):
    """What search found for one text."""

    parts: list[tuple[str, str]]  # sources and translations: several, if the input had to be split
    cut_off: bool  # search met its length limit before EOS
    unknown: float = 0.0  # the share of the input that the model read as <unk>
    wrote_unknown: bool = False  # as T5 does for "Ä"; the text then lacks those characters

    @property
    def text(self) -> str:
        return join_sentences([translation for _, translation in self.parts])


class Forced(NamedTuple):
    """What forced decoding found for one pair."""

    log_probs: list[float]  # of each token, EOS included
    truncated: bool
    unknown: float  # as in `EncodedPair`
    ids: Ids
    entropies: list[float]  # of the model's choice at each token, if they were asked for


class EncodedPair(NamedTuple):
    """A source and its target as ids that fit the model."""

    source: Ids
    target: Ids
    truncated: bool
    unknown: float  # the share of text that the model reads as <unk>, on the side that has more


def encode_pairs(codec: Codec, sources: Sequence[str], targets: Sequence[str]) -> list[EncodedPair]:
    """Over-long text keeps its start and its EOS."""
    limit = codec.max_tokens

    def clipped(ids: Ids) -> Ids:
        return ids if len(ids) <= limit else ids[: limit - 1] + ids[-1:]

    encoded = zip(sources, targets, codec.encode_sources(sources), codec.encode_targets(targets), strict=True)
    return [
        EncodedPair(
            clipped(source_ids),
            clipped(target_ids),
            max(len(source_ids), len(target_ids)) > limit,
            max(
                codec.unknown_share(source, source_ids, SOURCE),
                codec.unknown_share(target, target_ids, TARGET),
            ),
        )
        for source, target, source_ids, target_ids in encoded
    ]


def within_logit_limit(pairs: list[tuple[Ids, Ids]], vocabulary: int) -> Iterator[list[tuple[Ids, Ids]]]:
    """A batch in parts whose logits fit into memory."""
    return windows(pairs, max(1, _LOGITS_AT_ONCE // (vocabulary * max(len(target) for _, target in pairs))))


def _longer_side(pair: tuple[Ids, Ids]) -> int:
    return max(map(len, pair))


class Translator:
    """A codec, and a back end that loads at first use."""

    def __init__(self, codec: Codec, backend: str, load_backend: Callable[[], Backend]) -> None:
        self.codec, self.backend, self.load = codec, backend, cache(load_backend)

    def force(self, sources: Sequence[str], targets: Sequence[str], entropies: bool = False) -> list[Forced]:
        """Scores each target as the translation of its source."""
        pairs, backend = encode_pairs(self.codec, sources, targets), self.load()

        def run(batch: list[tuple[Ids, Ids]]) -> list[list[list[float]]]:
            if entropies:
                return backend.log_probs_and_entropies(batch)
            return [[log_probs, []] for log_probs in backend.log_probs(batch)]

        ids = [(pair.source, pair.target) for pair in pairs]
        results = map_batched(run, ids, _longer_side, _SCORING_TOKENS, backend.batches_at_once)
        own = slice(len(self.codec.target_prefix), None)
        return [
            Forced(log_probs[own], pair.truncated, pair.unknown, pair.target[own], spreads[own])
            for (log_probs, spreads), pair in zip(results, pairs, strict=True)
        ]

    def translate(
        self, texts: Sequence[str], decoding: Decoding, reranker: Reranker | None = None
    ) -> list[Output]:
        """A paragraph is translated sentence by sentence, and a blank text stays blank."""
        encoded = self.codec.encode_sources(texts)
        split = [self._parts(text, ids) for text, ids in zip(texts, encoded, strict=True)]
        sources = {ids: text for parts in split for text, ids in parts if text.strip()}
        found = self._search(sources, decoding, reranker) if sources else {}
        written = ([found[ids] for text, ids in parts if text.strip()] for parts in split)
        return [
            Output(
                [(text, self.codec.decode(found[ids]) if text.strip() else "") for text, ids in parts],
                any(target[-1] != self.codec.end for target in targets),
                self.codec.unknown_share(whole, whole_ids, SOURCE),
                any(self.codec.unknown[TARGET] in target for target in targets),
            )
            for whole, whole_ids, parts, targets in zip(texts, encoded, split, written, strict=True)
        ]

    def _parts(self, text: str, ids: Ids) -> list[tuple[str, Ids]]:
        if len(ids) <= _MAX_TOKENS_UNSPLIT:
            return [(text, ids)]
        pieces = split_sentences(text)
        # Half the limit, since the translation may be longer than its source.
        if len(pieces) == 1 and len(ids) > self.codec.max_tokens // 2:
            pieces = _forced_pieces(text.strip())
        if len(pieces) < 2:
            return [(text, ids)]
        encoded = zip(pieces, self.codec.encode_sources(pieces), strict=True)
        return [part for piece in encoded for part in self._parts(*piece)]

    def _search(
        self, sources: dict[Ids, str], decoding: Decoding, reranker: Reranker | None
    ) -> dict[Ids, Ids]:
        backend, count = self.load(), reranker.candidates if reranker else 1
        decoding = decoding.model_copy(update={"beam_size": max(decoding.beam_size, count)})

        def search(batch: list[Ids]) -> list[list[Ids]]:
            return backend.search(batch, self.codec.target_prefix, decoding, self._limit(batch[0]), count)

        # A batch shares one length limit, so each source must set its own, whatever its neighbours.
        batches = [
            batch
            for _, group in groupby(sorted(sources, key=len, reverse=True), self._limit)
            for batch in sorted_batches(group, len, _SEARCH_TOKENS // decoding.beam_size)
        ]
        found = run_batches(search, batches, backend.batches_at_once)
        if reranker is None:
            return {ids: targets[0] for ids, targets in found.items()}
        texts = [(sources[ids], list(map(self.codec.decode, targets))) for ids, targets in found.items()]
        return {ids: found[ids][best] for ids, best in zip(found, reranker.choose(texts), strict=True)}

    def _limit(self, source: Ids) -> int:
        return min(_LIMIT_STEP * (2 * len(source) // _LIMIT_STEP + 2), self.codec.max_tokens - 1)


def _forced_pieces(text: str) -> list[str]:
    if len(pieces := split_sentences(text, eagerly=True)) > 1 or len(text) < 2:
        return pieces
    middle = len(text) // 2
    middle = max(text.rfind(" ", middle // 2, middle + 1), 0) or middle
    return [text[:middle], text[middle:].lstrip()]
