"""A suite: which models to train on what, and which scorers to run on which data."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from canmt.data.languages import LanguagePair
from canmt.data.lines import iter_decoded
from canmt.errors import InputError, unknown

SUITES = files("canmt.benchmarks") / "suites"


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Experiment(_Record):
    """One language pair's models, and the data on which they score. Without `train`, it only scores."""

    lang: str
    train: list[str] = []
    dev: str = ""
    test: list[str] = []  # for BLEU, and for the protocol of own translations
    model_labelled: str = ""  # a table of the package, with rated translations of the first test set
    domain: str = ""  # of the training text
    recipe: str = ""
    cpu_recipe: str = ""  # takes its place where there is no GPU
    rated: list[str] = []  # for the protocol of others' translations
    domains: list[str] = []  # rated sets to score whole, with the few quick scorers of `Scorers.domains`


class Scorers(_Record):
    others: list[str] = []
    own: list[str] = []
    domains: list[str] = []
    sample: list[str] = ["canmt", "canmt-plus:light=true", "tp", "d-tp", "bleu", "chrf", "ter"]
    without_published: list[str] = []  # for rated sets that come with no scores


class Scoring(_Record):
    """Sets or families for scorers that need no model of the suite's own, but are too slow for all rows."""

    rated: list[str] = Field(min_length=1)
    scorers: list[str] = Field(min_length=1)
    max_rows: PositiveInt  # of each language pair, or of a whole challenge set


class Suite(_Record):
    name: str
    published: bool = False  # add every rated set, with the scores that come with it
    rated: list[str] = []  # sets or families, to score with `Scorers.others` and no model of the suite's own
    sample: bool = False  # add the starter model on the sample that comes with the package
    baseline: bool = False  # also train the plain Transformer, and compare BLEU
    proxies: dict[str, str] = Field(default={"chrF": "chrf"}, min_length=1)  # for ratings: a name, its scorer
    max_rows: PositiveInt = 1400  # a larger set is scored live on a seeded part
    seed: int = 1
    scorers: Scorers = Scorers()
    recipes: dict[str, dict[str, Any]] = {}  # settings as in a config file of `canmt train`
    experiments: list[Experiment] = []
    scoring: list[Scoring] = []

    def recipe_layers(self, name: str) -> list[dict[str, Any]]:
        """The recipe's settings, after those of the recipes that it is `like`."""
        layers: dict[str, dict[str, Any]] = {}
        while name:
            if name not in self.recipes:
                raise unknown("recipe", name, self.recipes)
            if name in layers:
                raise InputError(f"the recipe '{name}' is like itself")
            layers[name] = {key: value for key, value in self.recipes[name].items() if key != "like"}
            name = str(self.recipes[name].get("like", ""))
        return list(reversed(layers.values()))


class Limits(NamedTuple):
    """What the command line changes in a suite."""

    pairs: tuple[str, ...] = ()
    max_steps: int | None = None
    max_rows: int | None = None


def profile_names() -> list[str]:
    return sorted(path.name.removesuffix(".toml") for path in SUITES.iterdir() if path.name.endswith(".toml"))


def load_suite(profile: str, limits: Limits) -> Suite:
    """A profile by name, or a suite file of the user's own."""
    if profile in profile_names():
        text = (SUITES / f"{profile}.toml").read_text(encoding="utf-8")
    elif profile.endswith(".toml"):
        text = "".join(iter_decoded(profile))
    else:
        raise unknown("profile", profile, profile_names())
    try:
        suite = Suite.model_validate({"name": Path(profile).stem, **tomllib.loads(text)})
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{profile} is not valid TOML: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{profile}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    langs = [str(LanguagePair.parse(experiment.lang)) for experiment in suite.experiments]
    if len(set(langs)) < len(langs):
        raise InputError(f"{profile} has two experiments for one language pair; give each its own suite")
    for experiment in suite.experiments:
        _check_training_keys(profile, experiment)
        suite.recipe_layers(experiment.recipe)
        suite.recipe_layers(experiment.cpu_recipe)
    _check_scorers_have_data(profile, suite)
    chosen = [
        experiment.model_copy(update={"lang": lang})
        for experiment, lang in zip(suite.experiments, langs, strict=True)
        if not limits.pairs or lang in limits.pairs
    ]
    return suite.model_copy(update={"experiments": chosen, "max_rows": limits.max_rows or suite.max_rows})


def _check_training_keys(profile: str, experiment: Experiment) -> None:
    needed: tuple[str, ...] = ("train", "dev", "domain", "recipe")
    needed += ("test",) if experiment.model_labelled else ()
    given = [key for key in (*needed, "test", "cpu_recipe", "model_labelled") if getattr(experiment, key)]
    if given and (absent := [key for key in needed if key not in given]):
        raise InputError(
            f"{profile}: the {experiment.lang} experiment has '{given[0]}', which is for training, "
            f"so it also needs {', '.join(absent)}"
        )


def _check_scorers_have_data(profile: str, suite: Suite) -> None:
    """A scorer that was asked for must not be left out in silence."""
    experiments = suite.experiments
    needs = {
        "others": (suite.rated or any(each.rated for each in experiments), "name the sets in `rated`"),
        "own": (any(each.test for each in experiments), "give an experiment a `test` list"),
        "domains": (any(each.domains for each in experiments), "give an experiment a `domains` list"),
        "sample": (suite.sample, "set `sample = true`"),
        "without_published": (suite.published, "set `published = true`"),
    }
    for key, (has_data, fix) in needs.items():
        if not has_data and key in suite.scorers.model_fields_set and (names := getattr(suite.scorers, key)):
            raise InputError(f"{profile}: nothing would run {', '.join(names)} of scorers.{key}; {fix}")
