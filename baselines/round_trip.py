"""RTT (Moon et al. 2020): a separate model translates back, and a metric compares that with the source."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from canmt.baselines.bertscore import BertScore
from canmt.baselines.bleu import Bleu
from canmt.data.languages import LanguagePair
from canmt.data.segments import Segment
from canmt.errors import InputError
from canmt.scoring.flags import TRUNCATED
from canmt.scoring.model_scorer import MODEL_LICENCE, own_model, sides
from canmt.scoring.scorer import Score, Scorer, Setting
from canmt.scoring.unknown import SHARE, checked_for_unknown

if TYPE_CHECKING:
    from canmt.model.translation_model import TranslationModel

_OWN_SETTINGS: dict[str, Setting] = {"model": "", "backend": "auto", "prefix": "", "own": False}


class RoundTrip(Scorer):
    """Also takes its metric's settings. With `own`, a CANMT model's self-estimator translates back."""

    metric_class: ClassVar[type[Scorer]]
    batch_size = 128

    @classmethod
    def readiness(cls) -> str:
        return cls.missing_package() or "needs --backward-model"

    def check(self) -> None:
        from canmt.translation.backends import open_translator

        self.model = own_model(self).reconstructor() if self.settings["own"] else self._backward_model()
        self._translator = open_translator(self.model, self.settings["backend"], self.context.device)
        context = replace(self.context, lang=self._backward_pair() or self.model.lang)
        settings = {key: str(self.settings[key]) for key in self.metric_class.defaults}
        self._metric = self.metric_class(self.name, context, settings)

    def _backward_model(self) -> "TranslationModel":
        from canmt.model.opening import open_translation_model

        if not (name := self.settings["model"] or self.context.backward_model):
            raise InputError(f"{self.name} needs a model for the opposite direction: give --backward-model")
        return open_translation_model(name, self._backward_pair(), self.settings["prefix"])

    def _backward_pair(self) -> LanguagePair | None:
        from canmt.model.folder import is_model_folder
        from canmt.model.opening import open_folder
        from canmt.starter import folder_of

        lang = own_model(self).lang if self.settings["own"] else self.context.lang
        if lang is None and self.context.model and is_model_folder(forward := folder_of(self.context.model)):
            lang = LanguagePair.parse(open_folder(forward).config.lang)
        return lang.reversed() if lang else None

    def load(self) -> None:
        self._translator.load()
        self._metric.load()

    def signature_fields(self) -> Mapping[str, Setting]:
        return {
            **self.model.signature_fields(self._translator.backend),
            **self.model.decoding.model_dump(),
            **{f"metric-{key}": value for key, value in self._metric.signature_fields().items()},
        }

    def score(self, segments: Sequence[Segment]) -> list[Score]:
        sources, translations = sides(segments)
        outputs = self._translator.translate(translations, self.model.decoding)
        trips = [
            Segment(output.text, None, (source,)) for output, source in zip(outputs, sources, strict=True)
        ]
        scores = []
        for output, score in zip(outputs, self._metric.score(trips), strict=True):
            if output.cut_off:
                score.flag(TRUNCATED)
            unknown = {SHARE: score.extras[SHARE]} if SHARE in score.extras else {}
            score.extras = {"back_translation": output.text, **unknown}
            scores.append(checked_for_unknown(score, output.unknown))
        return scores

    def from_statistics(self, totals: Sequence[float]) -> float:
        return self._metric.from_statistics(totals)


class RoundTripBleu(RoundTrip):
    """BLEU of the back-translation against the source."""

    metric_class = Bleu
    info = replace(
        Bleu.info,
        summary="BLEU of a back-translation against the source",
        needs=("source",),
        licence=MODEL_LICENCE,
    )
    defaults: ClassVar[Mapping[str, Setting]] = {**Bleu.defaults, **_OWN_SETTINGS}


class RoundTripBertScore(RoundTrip):
    """BERTScore of the back-translation against the source."""

    metric_class = BertScore
    info = replace(
        BertScore.info,
        summary="BERTScore of a back-translation against the source",
        needs=("source",),
        licence=MODEL_LICENCE,
    )
    defaults: ClassVar[Mapping[str, Setting]] = {**BertScore.defaults, **_OWN_SETTINGS}
