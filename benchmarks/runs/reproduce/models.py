"""The models of an experiment: their text, their settings, and their training."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from canmt.benchmarks.datasets import drop_held_out, load_named, load_parallel, rated_names
from canmt.benchmarks.datasets.records import Pair
from canmt.benchmarks.runs.reproduce.suite import Experiment, Suite
from canmt.data.languages import LanguagePair
from canmt.errors import UnavailableError
from canmt.progress import notice
from canmt.scoring.registry import scorer_class, split_spec
from canmt.scoring.scorer import parse_setting
from canmt.training.config import TrainingConfig, build_config

Role = Literal["CANMT", "Transformer", "backward"]


@dataclass(frozen=True)
class PlannedModel:
    role: Role
    lang: LanguagePair
    config: TrainingConfig
    folder: Path


@dataclass(frozen=True)
class TrainedModel:
    folder: Path
    description: str


def role_read_by(spec: str) -> Role | None:
    """Which of an experiment's models a scorer needs."""
    name, settings = split_spec(spec)
    if name.startswith("rtt-"):
        return "CANMT" if parse_setting(f"{name}:own", settings.get("own", "false"), bool) else "backward"
    return "CANMT" if scorer_class(name).info.glass_box else None


def planned_models(
    suite: Suite, experiment: Experiment, out: Path, max_steps: int | None, device: str
) -> list[PlannedModel]:
    """CANMT, the Transformer trained the same way, and a backward one where a round trip needs it."""
    if not experiment.train:
        return []
    lang, scorers = LanguagePair.parse(experiment.lang), suite.scorers.others + suite.scorers.own
    on_cpu = experiment.cpu_recipe and _is_cpu(device)
    recipe = suite.recipe_layers(experiment.cpu_recipe if on_cpu else experiment.recipe)

    def plan(role: Role, direction: LanguagePair, suffix: str) -> PlannedModel:
        own: dict[str, Any] = {"training": {"max_steps": max_steps}}
        if role != "CANMT":
            own["model"] = {"self_estimator": False}
        config = build_config(*recipe, own)
        return PlannedModel(role, direction, config, out / "models" / f"{lang}{suffix}")

    models = [plan("CANMT", lang, "")]
    if suite.baseline:
        models.append(plan("Transformer", lang, "-transformer"))
    if "backward" in map(role_read_by, scorers):
        models.append(plan("backward", lang.reversed(), "-backward"))
    return models


def _is_cpu(device: str) -> bool:
    from canmt.neural.devices import pick_device

    return pick_device(device).type == "cpu"


def training_text(experiment: Experiment) -> tuple[list[Pair], list[Pair]]:
    """Training and dev pairs. No training source is in a dev or test set, or in any rated set of the pair."""
    lang = experiment.lang
    dev = load_parallel(experiment.dev, lang)
    tests = [load_parallel(name, lang) for name in experiment.test]
    rated = []
    for name in {*rated_names(), *experiment.rated, *experiment.domains}:  # which may name a challenge set
        if name.endswith(f"/{lang}"):
            with suppress(UnavailableError):  # An unavailable set is not scored either.
                rated.append(load_named(name))
    pairs = [pair for name in experiment.train for pair in load_parallel(name, lang)]
    return drop_held_out(pairs, dev, *tests, *rated), list(dev)


def train_models(experiment: Experiment, plans: list[PlannedModel], device: str) -> dict[Role, TrainedModel]:
    from canmt.training.run import train

    text = training_text(experiment)
    trained = {}
    for plan in plans:
        notice(f"== {experiment.lang}: the {plan.role} model")
        pairs, dev = ([pair[::-1] for pair in part] if plan.role == "backward" else part for part in text)
        summary = train(plan.config, plan.lang, pairs, plan.folder, dev, device)
        description = (
            f"{'CANMT' if plan.role == 'CANMT' else 'Transformer'} {plan.lang}, "
            f"{summary['parameters'] / 1e6:.1f}M parameters, "
            f"{summary['steps']:,} steps on {summary['pairs']:,} pairs"
        )
        trained[plan.role] = TrainedModel(plan.folder, description)
    return trained
