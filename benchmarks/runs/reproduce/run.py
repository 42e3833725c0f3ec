"""Runs a suite from its data to its run folder."""

from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from canmt.benchmarks.datasets import challenge_names, load_named, parallel_names, rated_names
from canmt.benchmarks.datasets.catalogue import members_of
from canmt.benchmarks.runs.evaluate.live import add_or_note_missing
from canmt.benchmarks.runs.folder import RunFolder
from canmt.benchmarks.runs.meta_evaluation import Results, Run, write_run
from canmt.benchmarks.runs.reproduce import sample
from canmt.benchmarks.runs.reproduce.interim import InterimReport
from canmt.benchmarks.runs.reproduce.models import PlannedModel, planned_models, train_models
from canmt.benchmarks.runs.reproduce.protocols import Bench, own_sources
from canmt.benchmarks.runs.reproduce.ratings import OwnRatings
from canmt.benchmarks.runs.reproduce.suite import Experiment, Limits, Scoring, Suite
from canmt.benchmarks.views.main_table import BleuRow
from canmt.data.dataset import Dataset
from canmt.errors import InputError, UnavailableError, unknown
from canmt.processes import is_main_process
from canmt.progress import notice
from canmt.scoring.registry import scorer_class, split_spec
from canmt.scoring.scorer import Context


class Reproduction:
    """One run of a suite, into one folder."""

    def __init__(
        self, suite: Suite, limits: Limits, out: Path, context: Context, ratings: Iterable[Path] = ()
    ) -> None:
        self.suite, self.limits, self.out, self.context = suite, limits, out, context
        self._inputs = list(ratings)
        self.ratings = OwnRatings(self._inputs)
        self.tables: dict[str, Dataset] = {}
        self.bleu: list[BleuRow] = []
        self.missing: dict[str, str] = {}

    def run(self, command: str, force: bool = False, rank_by: str = "") -> Results:
        """Reuses the finished stages of an earlier run in the folder."""
        title = f"Which quality score to trust: the {self.suite.name} profile"
        run = Run([], title, paper=True, seed=self.suite.seed, command=command, rank_by=rank_by)
        main = is_main_process()
        with RunFolder(self.out, command).claim(self._inputs, force) if main else nullcontext():
            return self._run(run)

    def _run(self, run: Run) -> Results:
        suite = self.suite
        self.check()
        plans = [
            planned_models(suite, each, self.out, self.limits.max_steps, self.context.device)
            for each in suite.experiments
        ]
        if any(plans):
            notice("Finished stages are kept, so the run can be stopped and started again.")
        if self._has_sample():
            self.tables[sample.NAME] = sample.sample_table(suite.scorers.sample, self.context)
            if not any(plans):  # their table compares other models
                self.bleu.append(sample.sample_bleu())
        stages = [partial(self._add_experiment, *each) for each in zip(suite.experiments, plans, strict=True)]
        if suite.rated:
            stages.append(
                partial(self._add_experiment, Experiment(lang="", rated=self._chosen(suite.rated)), [])
            )
        stages += (partial(self._add_scoring, scoring) for scoring in suite.scoring)
        interim = InterimReport(RunFolder(self.out, run.command))
        if stages:
            interim.update(self._so_far(run))
        for name in self._published_names():
            self._add_published(name)
        for stage in stages:
            stage()
            if stage is not stages[-1]:
                interim.update(self._so_far(run))
        if not self.tables:
            raise UnavailableError(
                f"no data set could be had: {next(iter(self.missing.values()), 'none is named')}"
            )
        notice(f"== Studies and report, on {len(self.tables)} score table{'s' * (len(self.tables) > 1)}")
        run = replace(run, tables=list(self.tables.values()), missing=self.missing, bleu=self.bleu)
        return write_run(run, self.out if is_main_process() else None)

    def _so_far(self, run: Run) -> Run:
        """Without the sets that only have the scores of the published profile, which take long to draw."""
        quick = set(self.suite.scorers.without_published)
        tables = [
            table
            for table in self.tables.values()
            if any(not column.published and name not in quick for name, column in table.scores.items())
        ]
        return replace(run, tables=tables, missing=self.missing, bleu=self.bleu)

    def check(self) -> None:
        """Whatever can be wrong with the request, before the first model trains."""
        scorers = self.suite.scorers
        for spec in (
            *scorers.others,
            *scorers.own,
            *self.suite.proxies.values(),
            *scorers.domains,
            *scorers.sample,
            *scorers.without_published,
            *(spec for scoring in self.suite.scoring for spec in scoring.scorers),
        ):
            name, settings = split_spec(spec)
            defaults = scorer_class(name).defaults
            if strangers := [key for key in settings if key not in defaults]:
                raise unknown(f"{name} setting", strangers[0], defaults)
        for experiment in self.suite.experiments:
            known = [*rated_names(), *(one for name in challenge_names() for one in members_of(name))]
            own_sets = [name for name in known if _pair_of(name) == experiment.lang]
            if strangers := [
                name for name in (*experiment.rated, *experiment.domains) if name not in own_sets
            ]:
                raise unknown(f"rated {experiment.lang} set", strangers[0], own_sets)
            corpora = parallel_names(experiment.lang)
            if strangers := [
                n for n in (*experiment.train, experiment.dev, *experiment.test) if n and n not in corpora
            ]:
                raise unknown(f"{experiment.lang} corpus", strangers[0], corpora)
        lists = [self.suite.rated, *(each.rated for each in self.suite.experiments)]
        lists += [each.rated for each in self.suite.scoring]
        sampled = Counter(name for names in lists for name in self._chosen(names))
        if repeated := [name for name, count in sampled.items() if count > 1]:
            raise InputError(f"{repeated[0]} is in two `rated` lists; name it once, with all its scorers")
        named = [*self._published_names(), *sampled]
        present = {*map(_pair_of, named), *(each.lang for each in self.suite.experiments)}
        present |= {_pair_of(sample.NAME)} if self.suite.sample else set()
        if absent := sorted(set(self.limits.pairs) - present):
            raise InputError(f"the {self.suite.name} profile has nothing for {', '.join(absent)}")
        if self.ratings:
            self.ratings.check_sources(own_sources(self.suite))

    def _has_sample(self) -> bool:
        return self.suite.sample and (not self.limits.pairs or _pair_of(sample.NAME) in self.limits.pairs)

    def _published_names(self) -> list[str]:
        return self._chosen([*rated_names(), *challenge_names()] if self.suite.published else [])

    def _chosen(self, names: list[str]) -> list[str]:
        """Each pair of the families that is asked for. A whole challenge set stays one table."""
        pairs, chosen = self.limits.pairs, []
        for name in names:
            own = [one for one in members_of(name) if not pairs or _pair_of(one) in pairs]
            chosen += [name] if name in challenge_names() and not pairs else own
        return list(dict.fromkeys(chosen))

    def _rated(self, name: str) -> Dataset | None:
        """With the columns that the run has added to the whole set so far."""
        try:
            return None if name in self.missing else self.tables.get(name) or load_named(name)
        except UnavailableError as error:
            self.missing[name] = str(error)
            return None

    def _add_published(self, name: str) -> None:
        if rated := self._rated(name):
            self.tables[name] = rated
            for spec in () if rated.scores else dict.fromkeys(self.suite.scorers.without_published):
                add_or_note_missing(rated, spec, self.context)

    def _add_scoring(self, scoring: Scoring) -> None:
        bench = Bench(self.suite, Experiment(lang=""), self.context, {})
        max_rows = min(scoring.max_rows, self.limits.max_rows or scoring.max_rows)
        for name in self._chosen(scoring.rated):
            if rated := self._rated(name):
                table = bench.others_translations(rated, scoring.scorers, max_rows)
                self.tables[table.full_name] = table

    def _add_experiment(self, experiment: Experiment, plans: list[PlannedModel]) -> None:
        bench = Bench(self.suite, experiment, self.context, {})
        try:
            bench.models = train_models(experiment, plans, self.context.device) if plans else {}
        except UnavailableError as error:
            bench.no_models = self.missing[f"the {experiment.lang} models"] = str(error)
        for name in experiment.domains:
            if rated := self._rated(name):
                self.tables[name] = bench.whole_set(rated)
        tables = [
            bench.others_translations(rated, self.suite.scorers.others, self.suite.max_rows)
            for name in experiment.rated
            if (rated := self._rated(name))
        ]
        if experiment.model_labelled and bench.models:
            tables.append(bench.model_labelled())
        for test in experiment.test if bench.models else ():
            if self.suite.scorers.own:
                tables += bench.own_translations(test, self.ratings, self.out)
            if self.suite.scorers.own or self.suite.baseline:
                self.bleu += bench.bleu_rows(test)
        self.tables |= {table.full_name: table for table in tables}


def _pair_of(rated_name: str) -> str:
    return rated_name.rpartition("/")[2]
