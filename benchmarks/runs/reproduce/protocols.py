"""The two protocols: a model scores its own translations, or other systems' rated ones."""

import hashlib
import json
import random
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from canmt import score
from canmt.benchmarks.datasets import load_parallel
from canmt.benchmarks.datasets.records import Parallel
from canmt.benchmarks.runs.evaluate.live import add_or_note_missing
from canmt.benchmarks.runs.reproduce import sample
from canmt.benchmarks.runs.reproduce.models import Role, TrainedModel, role_read_by
from canmt.benchmarks.runs.reproduce.ratings import SYSTEM, OwnRatings
from canmt.benchmarks.runs.reproduce.suite import SUITES, Experiment, Suite
from canmt.benchmarks.views.main_table import BleuRow
from canmt.benchmarks.views.selection import SAMPLE
from canmt.data.dataset import Dataset, Gold
from canmt.data.languages import LanguagePair
from canmt.data.reader import from_lists
from canmt.data.writing import write_table
from canmt.model.opening import open_own_model
from canmt.progress import notice
from canmt.scoring.registry import scorer_class, split_spec
from canmt.scoring.scorer import Context
from canmt.storage import write_text
from canmt.translation.backends import open_translator

_MODEL_LABELLED = (
    "A language model rated these translations before any was scored; no person has checked them."
)
_SHARES_REFERENCE = "it reads the same reference as the proxy"


def own_sources(suite: Suite) -> Iterator[str]:
    """Every source that the protocol of own translations will translate."""
    for experiment in suite.experiments if suite.scorers.own else ():
        for name in experiment.test:
            yield from (source for source, _ in _test_set(suite, experiment, name)[0])


def _test_set(suite: Suite, experiment: Experiment, name: str) -> tuple[Parallel, str]:
    test = load_parallel(name, experiment.lang)
    if (whole := len(test)) <= suite.max_rows:
        return test, ""
    part = copy(test)
    part[:] = random.Random(suite.seed).sample(test, suite.max_rows)
    return part, f"{len(part):,} of {whole:,} sentences, drawn at random with seed {suite.seed}."


@dataclass
class Bench:
    """One experiment with its models. Where they could not be trained, `no_models` says why."""

    suite: Suite
    experiment: Experiment
    context: Context
    models: dict[Role, TrainedModel]
    no_models: str = ""

    def others_translations(self, rated: Dataset, specs: list[str], max_rows: int) -> Dataset:
        """A rated set, or a seeded part of a large one, with the columns of these scorers."""
        if len(rated) > max_rows:
            whole, rated = len(rated), rated.sample(max_rows, self.suite.seed)
            note = (
                f"{len(rated):,} of {whole:,} rows: every translation of "
                f"source segments drawn at random with seed {self.suite.seed}."
            )
            rated = rated.replace(
                part=SAMPLE,
                note=f"{rated.note} {note}".strip(),
                scores={n: c for n, c in rated.scores.items() if c.published},
                missing={},
            )
        return self._with_scorers(rated, specs)

    def whole_set(self, rated: Dataset) -> Dataset:
        """All rows, so that each domain has enough of them."""
        return self._with_scorers(rated, self.suite.scorers.domains)

    def own_translations(self, test_name: str, ratings: OwnRatings, out: Path) -> list[Dataset]:
        """The gold is the ratings of exactly these translations. Without any, each proxy gets a table."""
        test, note = _test_set(self.suite, self.experiment, test_name)
        data = self._own_table(test_name, test, self._translations("CANMT", [pair[0] for pair in test]), note)
        labels = {"domain": test.domain, "system": SYSTEM, "lang": self.experiment.lang}
        to_rate = [
            {"source": source, "translation": translation, "reference": reference} | labels
            for (source, reference), translation in zip(test, data["translation"], strict=True)
        ]
        write_table(out / "to-rate" / f"{test_name.replace('/', '-')}.{self.experiment.lang}.jsonl", to_rate)
        if rated := ratings.join(data):
            note = f"{note} {len(rated):,} of {len(test):,} translations were rated.".strip()
            return [self._with_scorers(rated.replace(note=note), self.suite.scorers.own)]
        tables = []
        for place, (name, spec) in enumerate(self.suite.proxies.items()):
            gold = score({name: spec}, data, device=self.context.device, fast=self.context.fast)[name].values
            table = data.replace(
                columns=data.columns | {"gold": list(gold)},
                gold=Gold(name=name, kind="proxy"),
                part=f"{data.part}-{name}" if place else data.part,
            )
            tables.append(self._with_scorers(table, self.suite.scorers.own))
        return tables

    def model_labelled(self) -> Dataset:
        """The translations are stored, since search can end differently on another machine."""
        test_name = self.experiment.test[0]
        test, rated = (
            load_parallel(test_name, self.experiment.lang),
            sample.read_rated(Path(str(SUITES / self.experiment.model_labelled)), self.experiment.lang),
        )
        part = copy(test)
        part[:] = (test[int(number) - 1] for number in rated["id"])
        data = self._own_table(test_name, part, rated["translation"], _MODEL_LABELLED)
        data = data.replace(
            columns=data.columns | {"gold": rated["gold"]}, gold=rated.gold, part=f"{data.part}-rated"
        )
        return self._with_scorers(data, self.suite.scorers.own)

    def _own_table(self, test_name: str, test: Parallel, translations: list[str], note: str) -> Dataset:
        sources, references = map(list, zip(*test, strict=True))
        family, _, split = test_name.partition("/")
        data = from_lists(translations, sources, references, lang=LanguagePair.parse(self.experiment.lang))
        return data.replace(
            columns=data.columns | {"domain": [test.domain] * len(data)},
            name=f"{family}/{self.experiment.lang}",
            protocol="own",
            part=f"own-{split}",
            note=note,
            origin=replace(test.origin, hashes=test.hashes),
        )

    def bleu_rows(self, test_name: str) -> list[BleuRow]:
        """Each forward model's BLEU on one test set."""
        test, note = _test_set(self.suite, self.experiment, test_name)
        sources, references = map(list, zip(*test, strict=True))
        label = f"{test_name}{f' ({len(test):,} sentences)' if note else ''}"
        rows, lang = [], self.experiment.lang
        for role in [role for role in self.models if role != "backward"]:
            result = score("bleu", self._translations(role, sources), references=references, lang=lang)[
                "bleu"
            ]
            rows.append(
                BleuRow(
                    system=role, lang=lang, test_set=label, bleu=result.corpus, signature=result.signature
                )
            )
        return rows

    def _translations(self, role: Role, sources: list[str]) -> list[str]:
        """Kept beside the model, under the hash of its weights and the sources."""
        model = open_own_model(self.models[role].folder)
        key = hashlib.sha256(json.dumps([model.fingerprint, sources]).encode()).hexdigest()[:16]
        path = model.folder.path.parent / "translations" / f"{model.name}-{key}.json"
        if not path.is_file():
            outputs = open_translator(model, device=self.context.device).translate(sources, model.decoding)
            write_text(path, json.dumps([output.text for output in outputs], ensure_ascii=False, indent=0))
        return json.loads(path.read_bytes())

    def _with_scorers(self, table: Dataset, specs: list[str]) -> Dataset:
        """One that the data or the suite cannot serve becomes a missing row."""
        notice(f"== {table.full_name}: {len(specs)} scorers on {len(table):,} rows")
        folders = {role: str(model.folder) for role, model in self.models.items()}
        context = replace(self.context, model=folders.get("CANMT"), backward_model=folders.get("backward"))
        for spec in (spec for spec in specs if spec not in table.scores):
            known: dict[str, Any] = {}
            if role := role_read_by(spec):
                if self.no_models:
                    table.missing[spec] = self.no_models
                    continue
                if self.models:
                    known = {
                        "model": self.models[role].description,
                        "training_domain": self.experiment.domain,
                    }
            by_proxy = table.gold and table.gold.kind == "proxy"
            if by_proxy and "reference" in scorer_class(split_spec(spec)[0]).info.needs:
                known["excluded_reason"] = _SHARES_REFERENCE
            add_or_note_missing(table, spec, context, **known)
        return table
