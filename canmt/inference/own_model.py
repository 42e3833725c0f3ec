"""The translator or the reconstructor of a canmt model folder, as a translation model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from canmt.errors import InputError
from canmt.inference.interfaces import Codec, Ids
from canmt.inference.models import TranslationModel
from canmt.languages import LanguagePair
from canmt.model.config import END, MAX_TOKENS
from canmt.model.folder import ModelFolder
from canmt.model.vocabulary import Vocabulary


class PieceCodec:
    max_tokens, end = MAX_TOKENS, END
    target_prefix: Ids = ()

    def __init__(self, source: Vocabulary, target: Vocabulary) -> None:
        self._source, self._target = source, target

    def encode_sources(self, texts: Sequence[str]) -> list[Ids]:
        return [(*ids, END) for ids in self._source.encode(texts)]

    def encode_targets(self, texts: Sequence[str]) -> list[Ids]:
        return [(*ids, END) for ids in self._target.encode(texts)]

    def decode(self, ids: Ids) -> str:
        return self._target.decode(ids)


class OwnModel(TranslationModel):
    def __init__(self, folder: ModelFolder, half: str = "translator") -> None:
        self.folder, self._half = folder, half
        self.name = folder.path.resolve().name
        self.lang = LanguagePair.parse(folder.config.lang)
        self.fingerprint = folder.fingerprint + ("" if half == "translator" else "r")
        self.decoding, self.dropout = folder.config.decoding, folder.config.shape.dropout

    @classmethod
    def open(cls, path: Path, lang: LanguagePair | None = None) -> "OwnModel":
        folder = ModelFolder.open(path)
        if lang and str(lang) != folder.config.lang:
            raise InputError(f"{path} translates {folder.config.lang}, but {lang} is needed")
        return cls(folder)

    def reconstructor(self) -> "OwnModel":
        if not self.folder.config.shape.self_estimator:
            raise InputError(
                f"{self.folder.path} is a plain Transformer, without the self-estimator that gives Q"
            )
        return OwnModel(self.folder, "reconstructor")

    @property
    def codec(self) -> Codec:
        sides = (self.folder.source, self.folder.target)
        return PieceCodec(*(sides if self._half == "translator" else reversed(sides)))

    def load_torch(self) -> Any:
        from canmt.model.weights import load_network

        return getattr(load_network(self.folder), self._half)

    def write_ctranslate2(self, folder: Path) -> None:
        from canmt.inference.conversion import write_ctranslate2

        write_ctranslate2(self.load_torch(), folder)
