"""The two halves of any translation model: text to ids, and ids to ids."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from canmt.model.config import Decoding

Ids = tuple[int, ...]  # with the end mark, unless search was cut off


class Codec(Protocol):
    max_tokens: int
    end: int
    pad: int
    source_prefix: str  # an instruction, which `encode_sources` puts before each text
    target_prefix: Ids  # given, not predicted: a language mark, for example

    def encode_sources(self, texts: Sequence[str]) -> list[Ids]: ...

    def encode_targets(self, texts: Sequence[str]) -> list[Ids]: ...

    def decode(self, ids: Ids) -> str: ...

    def tokens(self) -> tuple[list[str], list[str]]:
        """How each source id and each target id is spelled."""

    def save(self, folder: Path) -> None:
        """Writes the tokenizer's files, for use without canmt."""


class Backend(Protocol):
    batches_at_once: int

    def search(
        self, sources: list[Ids], prefix: Ids, decoding: Decoding, limit: int, count: int
    ) -> list[list[Ids]]:
        """The `count` best targets of at most `limit` tokens for each source, best first."""

    def log_probs(self, pairs: list[tuple[Ids, Ids]]) -> list[list[float]]:
        """The log-probability of each target token, given its source and the tokens before it."""
