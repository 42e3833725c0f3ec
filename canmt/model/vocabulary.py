"""SentencePiece vocabularies."""

import io
import unicodedata
from collections.abc import Iterable, Sequence

import sentencepiece

from canmt.errors import InputError
from canmt.model.config import END, PAD, START, UNKNOWN

_SENTENCES_TO_LEARN_FROM = 2_000_000


def normalize(text: str) -> str:
    """SentencePiece's own rules would turn Chinese punctuation into ASCII, in the output too."""
    return " ".join(unicodedata.normalize("NFC", text).split())


class Vocabulary:
    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=serialized)

    @classmethod
    def learn(cls, texts: Iterable[str], size: int) -> "Vocabulary":
        """BPE of at most `size` pieces. Rare characters are spelled in bytes, so no text is unknown."""
        serialized = io.BytesIO()
        sentencepiece.set_random_generator_seed(0)
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=map(normalize, texts),
                model_writer=serialized,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                byte_fallback=True,
                character_coverage=0.9995,
                normalization_rule_name="identity",
                input_sentence_size=_SENTENCES_TO_LEARN_FROM,
                bos_id=START,
                pad_id=PAD,
                eos_id=END,
                unk_id=UNKNOWN,
                minloglevel=2,
            )
        except RuntimeError as error:
            reason = str(error).rpartition("] ")[2].partition(" Increase")[0]
            raise InputError(
                f"cannot learn {size} pieces; raise vocabulary.size in the config. {reason}"
            ) from None
        return cls(serialized.getvalue())

    def __len__(self) -> int:
        return self._pieces.get_piece_size()

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Ids, without the end mark."""
        return self._pieces.encode([normalize(text) for text in texts])

    def decode(self, ids: Sequence[int]) -> str:
        return normalize(self._pieces.decode(list(ids)))
