"""A model that gives each translation with its own estimate of the quality: eq. 1 and eq. 6."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from pydantic import ValidationError

from canmt.errors import InputError
from canmt.inference.own_model import OwnModel
from canmt.model.config import Decoding
from canmt.text.copies import is_copy
from canmt.text.segments import texts_of


@dataclass(frozen=True)
class Translation:
    source: str
    translation: str
    quality: float | None  # Q: at most 0, higher is better. None from a plain Transformer
    truncated: bool  # the translation met the length limit before its end
    copied: bool  # it repeats its source, which Q rewards though nothing was translated


class Model:
    """What `canmt.load` returns."""

    def __init__(self, folder: Path, backend: str = "auto", device: str = "auto", fast: bool = False) -> None:
        model = OwnModel.open(folder)
        self.lang, self._decoding = model.folder.config.lang, model.decoding
        self._translator = model.translator(backend, device, fast)
        self._reconstructor = (
            model.reconstructor().translator(backend, device, fast) if model.folder.has_estimator else None
        )

    def decoding(self, beam_size: int | None = None, length_penalty: float | None = None) -> Decoding:
        """The model's stored search settings, with the given ones in their place."""
        given = {"beam_size": beam_size, "length_penalty": length_penalty}
        chosen = {key: value for key, value in given.items() if value is not None}
        try:
            return Decoding.model_validate(self._decoding.model_dump() | chosen)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"{str(problem['loc'][0]).replace('_', ' ')}: {problem['msg']}") from None

    def translate(
        self, sources: Iterable[str], *, beam_size: int | None = None, length_penalty: float | None = None
    ) -> list[Translation]:
        """One translation for each source, in order."""
        texts = texts_of(sources, "sources")
        outputs = self._translator.translate(texts, self.decoding(beam_size, length_penalty))
        qualities = self._qualities([output.parts for output in outputs])
        return [
            Translation(source, output.text, quality, output.cut_off, is_copy(source, output.text))
            for source, output, quality in zip(texts, outputs, qualities, strict=True)
        ]

    def _qualities(self, split: list[list[tuple[str, str]]]) -> Sequence[float | None]:
        if self._reconstructor is None or not split:
            return [None] * len(split)
        sources, translations = zip(*(part for parts in split for part in parts), strict=True)
        forced = iter(self._reconstructor.force(translations, sources))
        return [fmean(value for _ in parts for value in next(forced).log_probs) for parts in split]
