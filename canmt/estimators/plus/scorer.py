"""The `canmt-plus` scorer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from canmt.data.segments import Segment
from canmt.errors import InputError
from canmt.estimators.plus.align import AlignWithSentences
from canmt.estimators.plus.entailment import Entailment
from canmt.scoring.model_scorer import own_model, sides
from canmt.scoring.scorer import Score, Scorer, ScorerInfo, Setting
from canmt.scoring.unknown import SHARE, checked_for_unknown

if TYPE_CHECKING:
    from canmt.estimators.plus.model_evidence import Evidence

_NO_ENTAILMENT = "none"


class CanmtPlus(Scorer):
    """A weighted sum of signals from two encoders and a CANMT model, with no training on ratings."""

    info = ScorerInfo(
        "token matching, entailment and a CANMT model's evidence, with error spans",
        needs=("source",),
        range=(None, 0),
        glass_box=True,
        marks_words=True,
    )
    defaults: ClassVar[Mapping[str, Setting]] = {
        "light": False,
        "given": False,
        "mark": 1.0,
        "model": "",
        "checkpoint": "",
        "layer": 0,
        "entailment": "",
    }
    batch_size = 256

    @classmethod
    def readiness(cls) -> str:
        states = (encoder.readiness() for encoder in (AlignWithSentences, Entailment))
        return next((state for state in states if state != "ready"), "ready")

    def check(self) -> None:
        settings = self.settings
        if not settings["mark"] >= 0:
            raise InputError(f"{self.name}:mark must be 0 or more")
        if settings["given"]:
            self.info = replace(self.info, needs=("source", "log_probs"))
        self._model = (
            own_model(self) if settings["light"] or settings["model"] or self.context.model else None
        )
        if self._model:
            self._model.reconstructor()  # refuses a plain Transformer
        encoder = {key: str(settings[key]) for key in ("checkpoint", "layer")}
        self._encoder = None if settings["light"] else AlignWithSentences(self.name, self.context, encoder)
        self._entailment = None
        if self._encoder and settings["entailment"] != _NO_ENTAILMENT:
            self._entailment = Entailment(self.name, self.context, {"checkpoint": settings["entailment"]})

    def signature_fields(self) -> Mapping[str, Setting]:
        from canmt.estimators.plus.signals import METHOD
        from canmt.translation.backends import choose_backend

        fields: dict[str, Setting] = {
            "method": METHOD,
            "given": self.settings["given"],
            "mark": self.settings["mark"],
        }
        if self._encoder:
            encoder = dict(self._encoder.signature_fields())
            fields |= {"encoder": encoder.pop("weights"), **encoder}
        if self._entailment:
            fields["entailment"] = self._entailment.signature_fields()["weights"]
        if self._model:
            fields |= self._model.signature_fields(choose_backend(self._model, "auto", self.context.device))
        return fields

    def load(self) -> None:
        from canmt.estimators.plus.model_evidence import ModelEvidence

        for encoder in filter(None, (self._encoder, self._entailment)):
            encoder.load()
        self._evidence = self._model and ModelEvidence(self._model, self.context.device)

    def score(self, segments: Sequence[Segment]) -> list[Score]:
        nothing = [None] * len(segments)
        evidence = self._evidence(*sides(segments)) if self._evidence else nothing
        matches = self._encoder.score(segments) if self._encoder else nothing
        entailed = self._entailment.score(segments) if self._entailment else nothing
        return list(map(self._combined, segments, evidence, matches, entailed))

    def _combined(
        self, segment: Segment, evidence: "Evidence | None", matched: Score | None, entailed: Score | None
    ) -> Score:
        from canmt.estimators.plus import signals as formulas
        from canmt.estimators.plus.word_errors import (
            marked_words,
            source_error_scores,
            translation_error_scores,
        )

        unknown = max(
            evidence.written.unknown if evidence else 0, matched.extras.get(SHARE, 0) if matched else 0
        )
        if matched and matched.reason is not None:
            return checked_for_unknown(replace(matched, extras={}), unknown)
        source, translation = segment.source or "", segment.translation
        signals = formulas.copy_signals(source, translation)
        if evidence:
            signals |= formulas.model_signals(evidence)
        if matched:
            signals |= {name: match - 1 for name, match in matched.extras["signals"].items()}
        if entailed:
            signals["entailment"] = entailed.value
        if self.settings["given"]:
            signals |= formulas.system_signal(segment.log_probs or ())
        words = matched.extras if matched else {}
        lost = source_error_scores(source, evidence and evidence.rebuilt, words.get("source_words"))
        wrong = translation_error_scores(
            source, translation, evidence and evidence.written, words.get("translation_words")
        )
        spans = marked_words(source, "source", lost, self.settings["mark"])
        spans += marked_words(translation, "translation", wrong, self.settings["mark"])
        truncated = bool(evidence and evidence.written.truncated) or bool(matched and matched.truncated)
        score = Score(formulas.combined(signals), (), truncated, {"signals": signals}, spans=spans)
        return checked_for_unknown(score, unknown)
