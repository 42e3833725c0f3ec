"""Scores the units, and decides which of them a person must check."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from canmt.calibration import Calibration
from canmt.review.codes import has_words, keeps_codes, readable, without_codes
from canmt.review.units import Message, Unit
from canmt.scoring.runner import run_scorer
from canmt.scoring.scorer import Score, Scorer, Segment
from canmt.text.copies import is_copy

LOW_SCORE = "low score"
USUAL_BUDGET = 0.2


class Rule(NamedTuple):
    """With neither a budget nor a threshold, the calibration decides."""

    budget: float | None
    threshold: float | None
    calibration: Calibration | None

    def __str__(self) -> str:
        if self.budget is not None:
            return f"a budget of {self.budget * 100:g}%"
        if self.calibration is None or self.threshold is not None:
            return f"a threshold of {self.threshold:g}"
        return (
            f"the calibrated threshold, which lets about {self.calibration.error_rate * 100:g}% of unread "
            f"translations be worse than {self.calibration.acceptable:g}"
        )


def check_form(units: Sequence[Unit]) -> None:
    """The faults that need no model to find."""
    for unit in units:
        for message in unit.messages:
            # A singular may leave its number out, or take the plural's.
            sources = [each.source for each in (unit.messages if unit.plural else [message])]
            if not message.target.strip():
                message.reasons.append("no translation")
            elif not any(keeps_codes(source, message.target) for source in sources):
                message.reasons.append("its tags or placeholders differ from the source's")
            if has_words(message.source) and is_copy(
                without_codes(message.source), without_codes(message.target)
            ):
                message.reasons.append("it repeats the source")


def judge(units: Sequence[Unit], scorer: Scorer, rule: Rule, cache: bool) -> list[Unit]:
    """Returns the units that need review, worst first."""
    check_form(units)
    scored = [
        (unit, message)
        for unit in units
        for message in unit.messages
        if has_words(message.source) or message.target != message.source
    ]
    sign = 1 if scorer.info.higher_is_better else -1
    ranks: dict[int, float] = {}  # by the unit's id; higher is better
    for (unit, message), score in zip(
        scored, scores_of([each for _, each in scored], scorer, cache), strict=True
    ):
        message.score = score.value
        message.reasons += ["too long to score whole"] * score.truncated
        set_marks(message, score)
        rank = rule.calibration.index(score) if rule.calibration else sign * score.value
        if rank < ranks.get(id(unit), math.inf):
            unit.worst, ranks[id(unit)] = message, rank
        if rule.calibration:
            message.rating = rule.calibration.rate(score)
        if rule.threshold is not None:
            message.reasons += [LOW_SCORE] * (sign * score.value < sign * rule.threshold)
        elif rule.budget is None and message.rating:
            message.reasons += [LOW_SCORE] * message.rating.needs_review
    worst_first = sorted(
        (unit for unit in units if not unit.approved), key=lambda unit: ranks.get(id(unit), math.inf)
    )
    if rule.budget is not None:
        room = math.floor(rule.budget * len(worst_first) + 1e-9) - sum(
            bool(unit.reasons) for unit in worst_first
        )
        for unit in [unit for unit in worst_first if not unit.reasons][: max(room, 0)]:
            (unit.worst or unit.messages[0]).reasons.append(LOW_SCORE)
    return [unit for unit in worst_first if unit.reasons]


def scores_of(messages: Sequence[Message], scorer: Scorer, cache: bool) -> list[Score]:
    segments = [Segment(readable(message.target), readable(message.source)) for message in messages]
    return run_scorer(scorer, segments, cache=cache, show_progress=True).scores if segments else []


def set_marks(message: Message, score: Score) -> None:
    message.lost, message.wrong = score.extras.get("lost", []), score.extras.get("wrong", [])
