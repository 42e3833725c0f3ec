"""The interface that every scorer implements."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Literal

from canmt.data.languages import LanguagePair
from canmt.data.segments import Segment
from canmt.data.spans import Span
from canmt.errors import InputError, unknown
from canmt.extras import how_to_install
from canmt.scoring.flags import TRUNCATED

Input = Literal["source", "reference", "log_probs"]
Setting = str | int | float | bool


@dataclass(slots=True, init=False)
class Score:
    """One segment's score. Where it has none, `value` is NaN and `reason` says why."""

    value: float
    statistics: Sequence[float]  # additive counts, from which the corpus score follows
    extras: dict[str, Any]  # JSON values, such as a back-translation
    flags: list[str]  # what a reader of the value should know, such as `truncated` or `copied`
    reason: str | None
    spans: list[Span]  # the errors that the scorer marks, in the source or the translation

    def __init__(
        self,
        value: float,
        statistics: Sequence[float] = (),
        truncated: bool = False,
        extras: dict[str, Any] | None = None,
        flags: Iterable[str] = (),
        reason: str | None = None,
        spans: Iterable[Span] = (),
    ) -> None:
        self.value, self.statistics, self.extras, self.reason = value, statistics, extras or {}, reason
        self.flags = list(dict.fromkeys(flags)) if flags else []
        self.spans = list(spans)
        if truncated:
            self.flag(TRUNCATED)

    @classmethod
    def missing(cls, reason: str, flags: Iterable[str] = ()) -> "Score":
        """No score. The reason completes `2 segments have no score: ...`, so it quotes no text."""
        return cls(math.nan, flags=flags, reason=reason)

    @property
    def truncated(self) -> bool:
        """The text was too long for the model, which read only its start."""
        return TRUNCATED in self.flags

    def flag(self, name: str) -> None:
        """Adds a flag, once."""
        if name not in self.flags:
            self.flags.append(name)


Keep = Callable[[Sequence[Segment], Sequence[Score]], object]


@dataclass(frozen=True)
class ScorerInfo:
    """What a scorer declares before it loads anything."""

    summary: str
    needs: tuple[Input, ...]  # besides the translation
    range: tuple[float | None, float | None]  # None: unbounded
    higher_is_better: bool = True
    supervised: bool | None = False  # trained on human quality ratings; None: not known
    glass_box: bool = False  # reads a translation model's own probabilities
    marks_words: bool = False  # its scores have `spans`
    licence: str = "Apache-2.0"  # of the default weights, or else of the code that computes it
    extra: str | None = None  # the pip extra that installs `modules`
    modules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Context:
    """The options that all scorers of one run share."""

    lang: LanguagePair | None = None
    model: str | None = None  # a translation model: a folder or a Hugging Face id
    backward_model: str | None = None
    fast: bool = False
    device: str = "auto"
    calibration: str | None = None  # a file from `canmt calibrate --out`

    @classmethod
    def of(
        cls,
        lang: str | None,
        model: str | Path | None,
        backward_model: str | Path | None,
        fast: bool,
        device: str,
        calibration: str | Path | None = None,
    ) -> "Context":
        """From the options as a user gives them."""
        model, backward_model, calibration = (
            str(path) if path else None for path in (model, backward_model, calibration)
        )
        return cls(
            LanguagePair.parse(str(lang)) if lang else None, model, backward_model, fast, device, calibration
        )


class Corpus:
    """A corpus score, gathered in constant memory from the segments that have a score."""

    def __init__(self, scorer: "Scorer") -> None:
        self.scorer = scorer
        self.totals: list[float] = []
        self._scored = self._segments = 0

    def add(self, segments: Sequence[Segment], scores: Sequence[Score]) -> None:
        """Adds a batch to the sums."""
        rows = [self.scorer.statistics(score) for score in scores if score.reason is None]
        self._scored += len(rows)
        self._segments += len(scores)
        if self.totals:
            rows.append(self.totals)
        self.totals = [sum(column) for column in zip(*rows, strict=True)]

    def value(self) -> float:
        """NaN where too few segments have a score."""
        if not enough_scores(self._scored, self._segments):
            return math.nan
        return self.scorer.from_statistics(self.totals)


def enough_scores(scored: int, segments: int) -> bool:
    """Fewer than half of the segments cannot speak for a corpus."""
    return 2 * scored >= segments


class Scorer(ABC):
    """Gives each segment one number, which depends on no other segment.

    The constructor only checks its input. Weights load in `load`, which a run that finds
    all its scores in the cache never calls.
    """

    info: ScorerInfo  # a class attribute; an instance may replace it when a setting changes its inputs
    defaults: ClassVar[Mapping[str, Setting]] = {}  # the settings, given as NAME:KEY=VALUE
    batch_size: ClassVar[int] = 2048  # segments in one call of `score`: the most that an interruption loses
    spec = ""  # NAME:KEY=VALUE, where it was made from that
    is_loaded = False

    def __init__(
        self, name: str = "", context: Context | None = None, settings: Mapping[str, str] | None = None
    ) -> None:
        self.name = name = name or type(self).__name__
        self.context = context or Context()
        self.settings: dict[str, Any] = dict(self.defaults)
        for key, text in (settings or {}).items():
            if key not in self.defaults:
                raise unknown(f"{name} setting", key, self.defaults)
            self.settings[key] = parse_setting(f"{name}:{key}", text, type(self.defaults[key]))
        self.check()

    @classmethod
    def missing_package(cls) -> str | None:
        """What to install before this scorer can run, if anything."""
        if all(find_spec(module) for module in cls.info.modules):
            return None
        return f"needs an extra: {how_to_install(cls.info.extra)}"

    @classmethod
    def readiness(cls) -> str:
        """For `canmt scorers`: 'ready', or what is still needed. Must not touch the network."""
        return cls.missing_package() or "ready"

    @property
    def translation_model(self) -> str | None:
        """The scorer's own `model` setting, so that one run can compare models; else --model."""
        return self.settings.get("model") or self.context.model

    def check(self) -> None:  # noqa: B027
        """Raises InputError if the context or settings will not do. Must be quick."""

    def load(self) -> None:  # noqa: B027
        """Loads weights; called once, before the first `score`."""

    @abstractmethod
    def signature_fields(self) -> Mapping[str, Setting]:
        """Everything that can change a score: weights, settings, precision, library versions."""

    @abstractmethod
    def score(self, segments: Sequence[Segment]) -> list[Score]:
        """One score for each segment, in order. The segments hold all that `info.needs` names."""

    def score_in_batches(self, segments: Sequence[Segment], keep: Keep) -> None:
        """Gives all the segments with their scores to `keep`, in any order. It caches each batch at once."""
        for start in range(0, len(segments), self.batch_size):
            keep(batch := segments[start : start + self.batch_size], self.score(batch))

    def is_worth_caching(self, score: Score) -> bool:
        """False for a missing score that another try could give."""
        return True

    def trained_on(self, segments: Sequence[Segment]) -> int:
        """How many of the segments were among its training data. It cannot be judged on those."""
        return 0

    @cached_property
    def signature(self) -> str:
        """The name and all that can change a score, in one line."""
        from canmt.scoring.code import is_built_in

        code = {} if is_built_in(type(self)) else {"code": self.code_hash}
        fields = {**self.signature_fields(), **code, "canmt": version("canmt")}
        return "|".join([self.name, *(f"{key}:{value}" for key, value in fields.items())])

    @cached_property
    def code_hash(self) -> str:
        """With the signature, it keys the cache, so that an edit to the scorer's code shows in its scores."""
        from canmt.scoring.code import code_hash

        return code_hash(type(self))

    def statistics(self, score: Score) -> Sequence[float]:
        """One segment's share of the sums from which the corpus score follows."""
        return score.statistics or (score.value, 1)

    def from_statistics(self, totals: Sequence[float]) -> float:
        """The corpus score from summed statistics; by default the mean of the segment scores."""
        return totals[0] / totals[1]

    def corpus(self) -> Corpus:
        """An empty corpus score, to add segments to."""
        return Corpus(self)


def parse_setting(name: str, text: str, kind: type) -> Setting:
    """From its text in a scorer's spec."""
    booleans = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
    try:
        return booleans[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        expected = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise InputError(f"{name} must be {expected}, not '{text}'") from None
