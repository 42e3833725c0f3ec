"""A model that gives each translation with its own estimate of the quality: eq. 1 and eq. 6."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean

from pydantic import ValidationError

from canmt.data.segments import texts_of
from canmt.errors import InputError
from canmt.estimators.self_estimate import SelfEstimate
from canmt.model.config import Decoding
from canmt.model.opening import open_own_model
from canmt.scoring.calibration import FILE_NAME as CALIBRATION_FILE
from canmt.scoring.calibration import calibration_for
from canmt.scoring.flags import COPIED, TRUNCATED, UNKNOWN_TOKENS
from canmt.scoring.scorer import Context, Score
from canmt.scoring.unknown import checked_for_unknown
from canmt.text.copies import is_copy
from canmt.translation.backends import open_translator
from canmt.translation.reranking import QualityReranker
from canmt.translation.translator import Forced
from canmt.translation.verbatim import Line, translate_lines, without_verbatim

_MOST_CANDIDATES = 256


@dataclass(frozen=True)
class Translation:
    """One line's translation, with the model's own estimate of its quality."""

    source: str
    translation: str
    quality: float | None  # Q: at most 0. None from a plain Transformer, and for mostly unknown tokens
    truncated: bool  # the translation met the length limit before its end
    copied: bool  # it repeats its source, which Q rewards though nothing was translated
    unknown_tokens: bool  # the model's vocabulary lacks some characters of the source or the translation


@dataclass(frozen=True)
class RatedTranslation(Translation):
    """From a model whose Q was calibrated: the rating that a person would give, and its interval."""

    rating: float | None  # None where there is no Q
    rating_low: float | None
    rating_high: float | None
    needs_review: bool


class Model:
    """What `canmt.load` returns."""

    def __init__(self, folder: Path, backend: str = "auto", device: str = "auto", fast: bool = False) -> None:
        model = open_own_model(folder)
        self.lang, self._decoding = model.folder.config.lang, model.decoding
        self._translator = open_translator(model, backend, device, fast)
        self._reconstructor = (
            open_translator(model.reconstructor(), backend, device, fast)
            if model.folder.has_estimator
            else None
        )
        self._calibration = None
        if model.folder.has_estimator and (folder / CALIBRATION_FILE).is_file():
            self._calibration = calibration_for(SelfEstimate("canmt", Context(model=str(folder))))

    def decoding(self, beam_size: int | None = None, length_penalty: float | None = None) -> Decoding:
        """The model's stored search settings, with the given ones in their place."""
        given = {"beam_size": beam_size, "length_penalty": length_penalty}
        chosen = {key: value for key, value in given.items() if value is not None}
        try:
            return Decoding.model_validate(self._decoding.model_dump() | chosen)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"{str(problem['loc'][0]).replace('_', ' ')}: {problem['msg']}") from None

    def reranker(self, candidates: int) -> QualityReranker | None:
        """What picks among that many hypotheses; None for one."""
        if not 1 <= candidates <= _MOST_CANDIDATES:
            raise InputError(f"rerank takes from 1 to {_MOST_CANDIDATES} candidates")
        if candidates == 1:
            return None
        if self._reconstructor is None:
            raise InputError("a plain Transformer has no Q to rerank by")
        return QualityReranker(self._translator, self._reconstructor, candidates)

    def translate(
        self,
        sources: Iterable[str],
        *,
        beam_size: int | None = None,
        length_penalty: float | None = None,
        rerank: int = 1,
    ) -> list[Translation]:
        """One translation for each source, in order. With `rerank`, Q helps to pick among that many."""
        texts = texts_of(sources, "sources")
        decoding, reranker = self.decoding(beam_size, length_penalty), self.reranker(rerank)
        lines = translate_lines(texts, lambda texts: self._translator.translate(texts, decoding, reranker))
        return list(map(self._result, texts, lines, self._estimates(texts, lines)))

    def _result(self, source: str, line: Line, estimate: Score | None) -> Translation:
        read_unknown = (
            UNKNOWN_TOKENS in estimate.flags if estimate else any(output.unknown for output in line.outputs)
        )
        flags = {
            TRUNCATED: any(output.cut_off for output in line.outputs),
            COPIED: bool(line.outputs) and is_copy(without_verbatim(source), without_verbatim(line.text)),
            UNKNOWN_TOKENS: read_unknown or any(output.wrote_unknown for output in line.outputs),
        }
        quality = estimate.value if estimate and estimate.reason is None else None
        fields = (source, line.text, quality, flags[TRUNCATED], flags[COPIED], flags[UNKNOWN_TOKENS])
        if self._calibration is None:
            return Translation(*fields)
        if quality is None:
            return RatedTranslation(*fields, None, None, None, needs_review=True)
        score = Score(quality, flags=[flag for flag, applies in flags.items() if applies])
        return RatedTranslation(*fields, *self._calibration.rate(score))

    def _estimates(self, sources: list[str], lines: list[Line]) -> Sequence[Score | None]:
        if self._reconstructor is None or not sources:
            return [None] * len(sources)
        split = list(map(self._scored_parts, sources, lines))
        given, written = zip(*(part for parts in split for part in parts), strict=True)
        forced = iter(self._reconstructor.force(written, given))
        return [_estimate(parts, list(islice(forced, len(parts)))) for parts in split]

    def _scored_parts(self, source: str, line: Line) -> list[tuple[str, str]]:
        """The whole line, as the `canmt` scorer takes it, unless that may not fit the model."""
        codec, parts = self._translator.codec, [part for output in line.outputs for part in output.parts]
        if len(parts) > 1 and len(codec.encode_sources([source])[0]) > codec.max_tokens // 2:
            return parts
        return [(source, line.text)]


def _estimate(parts: list[tuple[str, str]], results: list[Forced]) -> Score:
    """Q over the tokens of all parts."""
    unknown = fmean([result.unknown for result in results], [len(source) or 1 for source, _ in parts])
    return checked_for_unknown(
        Score(fmean(value for result in results for value in result.log_probs)), unknown
    )
