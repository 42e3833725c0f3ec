"""What the scorers that run a translation model have in common."""

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from canmt import starter
from canmt.data.segments import Segment
from canmt.errors import InputError
from canmt.scoring.scorer import Score, Scorer
from canmt.scoring.unknown import checked_for_unknown

if TYPE_CHECKING:
    from canmt.model.own_model import OwnModel
    from canmt.model.translation_model import TranslationModel
    from canmt.translation.translator import Forced

MODEL_LICENCE = "the model's"


class ModelScorer(Scorer):
    """A scorer that runs a translation model."""

    batch_size = 256
    model: "TranslationModel"

    @classmethod
    def readiness(cls) -> str:
        return "needs --model"

    def model_name(self) -> str:
        """Its translation model, without which it cannot run."""
        if not (name := self.translation_model):
            raise InputError(f"{self.name} needs a translation model: give --model")
        return name


def own_model(scorer: Scorer) -> "OwnModel":
    """The canmt model that the scorer was given, or else the starter, where that has the language pair."""
    from canmt.model.opening import open_own_model

    name, lang = scorer.translation_model, scorer.context.lang
    if not name and not (lang and lang.compatible(starter.LANG)):
        raise InputError(f"{scorer.name} needs a translation model: give --model")
    return open_own_model(starter.given_or_starter(name), lang)


def sides(segments: Sequence[Segment]) -> tuple[list[str], list[str]]:
    """Sources and translations."""
    return [segment.source or "" for segment in segments], [segment.translation for segment in segments]


def mean_log_probs(results: Sequence["Forced"]) -> list[Score]:
    """Each forced decoding's mean token log-probability."""
    return [
        checked_for_unknown(Score(fmean(log_probs), (), truncated, {"log_probs": log_probs}), unknown)
        for log_probs, truncated, unknown, *_ in results
    ]
