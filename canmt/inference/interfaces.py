"""The two halves of any translation model: text to ids, and ids to ids."""

from collections.abc import Sequence
from typing import Protocol

from canmt.model.config import Decoding

Ids = tuple[int, ...]  # with the end mark, unless search was cut off


class Codec(Protocol):
    max_tokens: int
    end: int
    target_prefix: Ids  # given, not predicted: a language mark, for example

    def encode_sources(self, texts: Sequence[str]) -> list[Ids]: ...

    def encode_targets(self, texts: Sequence[str]) -> list[Ids]: ...

    def decode(self, ids: Ids) -> str: ...


class Backend(Protocol):
    def search(self, sources: list[Ids], prefix: Ids, decoding: Decoding, limit: int) -> list[Ids]:
        """The best target of at most `limit` tokens for each source."""

    def log_probs(self, pairs: list[tuple[Ids, Ids]]) -> list[list[float]]:
        """The log-probability of each target token, given its source and the tokens before it."""
