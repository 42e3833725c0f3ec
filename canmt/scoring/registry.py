"""Finds scorers by name among the `canmt.scorers` entry points, importing each on first use."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from canmt.errors import InputError, UnavailableError, unknown
from canmt.scoring.scorer import Context, Scorer

_BEFORE_SETTING = re.compile(r":(?=[\w-]+=)")


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="canmt.scorers")}


def scorer_names() -> list[str]:
    return sorted(_entry_points())


def scorer_class(name: str) -> type[Scorer]:
    if name not in _entry_points():
        raise unknown("scorer", name, _entry_points())
    return _entry_points()[name].load()


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """The name and the settings in `NAME` or `NAME:KEY=VALUE:KEY=VALUE`."""
    name, *settings = _BEFORE_SETTING.split(spec.strip())
    return name.lower(), dict(setting.split("=", 1) for setting in settings)


def specs_by_key(specs: str | Iterable[str]) -> dict[str, str]:
    """Specs by their output key: the name, or the whole spec where one name is used twice."""
    listed = specs.split(",") if isinstance(specs, str) else specs
    names = {spec: split_spec(spec)[0] for spec in map(str.strip, listed) if spec}
    return {name if list(names.values()).count(name) == 1 else spec: spec for spec, name in names.items()}


def create_scorer(spec: str, context: Context) -> Scorer:
    """Builds a scorer without loading its weights."""
    name, settings = split_spec(spec)
    kind = scorer_class(name)
    if reason := kind.missing_package():
        raise UnavailableError(f"{name} {reason}")
    return kind(name, context, settings)


def create_scorers(specs: str | Iterable[str], context: Context) -> dict[str, Scorer]:
    if not (keyed := specs_by_key(specs)):
        raise InputError("name at least one scorer; `canmt scorers` lists them")
    for spec in keyed.values():
        scorer_class(split_spec(spec)[0])  # a misspelt name is found before any download starts
    return {key: create_scorer(spec, context) for key, spec in keyed.items()}


def describe_scorer(name: str) -> dict[str, Any]:
    kind = scorer_class(name)
    return {
        "name": name,
        "summary": kind.info.summary,
        "inputs": list(kind.info.needs),
        "better": "higher" if kind.info.higher_is_better else "lower",
        "range": list(kind.info.range),
        "supervised": kind.info.supervised,
        "glass_box": kind.info.glass_box,
        "licence": kind.info.licence,
        "settings": dict(kind.defaults),
        "status": kind.readiness(),
    }
