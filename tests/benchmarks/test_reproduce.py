import csv
import json
import os
import shutil
from importlib.resources import files

import pytest

import canmt
from canmt.benchmarks.datasets import load_named, load_parallel, rated_names
from canmt.benchmarks.runs.reproduce.models import planned_models, training_text
from canmt.benchmarks.runs.reproduce.run import Reproduction
from canmt.benchmarks.runs.reproduce.suite import Limits, load_suite, profile_names
from canmt.scoring.scorer import Context
from canmt.text.keys import sentence_key
from tests.benchmarks.test_own_ratings import SUITE


def correlations(folder):
    with (folder / "correlations.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, dialect="excel-tab")
        wanted = (row for row in rows if (row["slice"], row["statistic"]) == ("all", "pearson"))
        return {(row["dataset"], row["scorer"]): row for row in wanted}


@pytest.mark.parametrize("profile", profile_names())
def test_every_profile_names_known_data_scorers_and_settings(profile, tmp_path):
    suite = load_suite(profile, Limits())
    Reproduction(suite, Limits(), tmp_path, Context()).check()
    folders = [
        plan.folder
        for each in suite.experiments
        for plan in planned_models(suite, each, tmp_path, None, "cpu")
    ]
    assert len(set(folders)) == len(folders) >= len(suite.experiments)


def test_the_default_profile_marks_words_without_a_download_where_the_gold_has_spans():
    suite = load_suite("quick", Limits())
    assert "canmt-plus:light=true" in suite.scorers.others
    assert "mlqe-pe/ro-en" in suite.experiments[0].rated


def test_a_recipe_inherits_settings_and_a_cpu_gets_the_smaller_one(tmp_path):
    suite = load_suite("full", Limits(pairs=("zh-en",)))
    config = planned_models(suite, suite.experiments[0], tmp_path, None, "cpu")[0].config
    assert (config.model.width, config.training.optimizer, config.vocabulary.shared) == (128, "muon", False)
    circular = suite.model_copy(update={"recipes": {"a": {"like": "b"}, "b": {"like": "a"}}})
    with pytest.raises(canmt.InputError, match="like itself"):
        circular.recipe_layers("a")


def test_the_full_profile_has_the_papers_directions_and_mlqe_pe():
    langs = {experiment.lang for experiment in load_suite("full", Limits()).experiments}
    mlqe_pe = {name.removeprefix("mlqe-pe/") for name in rated_names() if name.startswith("mlqe-pe/")}
    assert langs == {"zh-en", "fr-en", "ja-en", "en-de"} | mlqe_pe


@pytest.mark.usefixtures("public_data")
@pytest.mark.parametrize("lang", ["zh-en", "ja-en", "ru-en"])
def test_no_training_source_is_in_a_dev_test_or_rated_set(lang):
    (experiment,) = load_suite("full", Limits(pairs=(lang,))).experiments
    training, dev = training_text(experiment)
    held_out = [source for name in experiment.test for source, _ in load_parallel(name, lang)]
    held_out += [source for source, _ in dev]
    held_out += [
        source for name in {*experiment.rated, *experiment.domains} for source in load_named(name)["source"]
    ]
    assert len(training) > 6000
    assert not {sentence_key(source) for source, _ in training} & set(map(sentence_key, held_out))


@pytest.mark.usefixtures("public_data")
def test_published_profile_prints_real_correlations_and_then_the_papers(cli, tmp_path):
    result = cli(
        "reproduce", "--profile", "published", "--pairs", "ro-en,et-en", "--out", tmp_path, "--strict"
    )
    assert result.returncode == 0
    row = correlations(tmp_path)["mlqe-pe/ro-en", "published:model_scores"]
    assert float(row["low"]) < float(row["value"]) == pytest.approx(0.6470, abs=1e-4)
    assert row["n"] == "1000"
    assert result.stdout.index("length") < result.stdout.index("Zhang")


@pytest.mark.usefixtures("public_data")
def test_full_profile_in_a_few_steps_then_again_without_training(cli, tmp_path):
    # The profile itself, with a smaller network and without the scorers that need gigabytes of weights.
    text = (files("canmt.benchmarks") / "suites/full.toml").read_text(encoding="utf-8")
    small = (
        "model = { layers = 1, width = 16, feed_forward = 16, dropout = 0.1 }\ndecoding = { beam_size = 1 }"
    )
    text = text.replace("model = { feed_forward = 256, dropout = 0.1 }", small)
    text = text.replace('"canmt-plus",', '"canmt-plus:light=true",')
    for name in ("rtt-bertscore", "comet-qe", "bleurt", "bertscore"):
        text = text.replace(f'"{name}",', "")
    text = text.replace('rated = ["mlqe-pe/ro-en"]', 'rated = ["mlqe-pe/ro-en"]\ndomains = ["mlqe-pe/ro-en"]')
    (tmp_path / "full.toml").write_text(text, encoding="utf-8")
    out = tmp_path / "run"
    command = ["reproduce", "--profile", tmp_path / "full.toml", "--out", out, "--pairs", "ro-en"]
    command += ["--max-steps", 2, "--max-rows", 30]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("canmt.baselines.comet.Comet.missing_package", lambda: "needs an extra")
        first = cli(*command)
        tables = correlations(out)
        second = cli(*command, "--strict")
    assert (first.returncode, second.returncode) == (0, 1)
    assert first.stderr.startswith("Finished stages are kept")
    assert "needs an extra" in first.stdout
    assert "Missing: comet" in first.stderr
    assert "Transformer" in first.stdout
    assert "proxy" in first.stdout
    assert "mlqe-pe/ro-en:sample: error spans against" in first.stdout
    for name in ("mlqe-pe/ro-en:sample", "mlqe-pe/ro-en:own-test"):
        assert {tables[name, scorer]["n"] for scorer in ("canmt", "tp", "d-tp", "rtt-bleu", "length")} == {
            "30"
        }
    assert tables["mlqe-pe/ro-en", "canmt"]["n"] == "1000"
    assert second.stderr.count("already trained") == 3
    assert correlations(out) == tables


def test_a_data_set_that_cannot_be_had_is_a_missing_row(cli, public_data, tmp_path, monkeypatch):
    mirror = tmp_path / "mirror"
    shutil.copytree(f"{os.environ['CANMT_MIRROR']}/sheffieldnlp", mirror / "sheffieldnlp")
    monkeypatch.setenv("CANMT_MIRROR", str(mirror))
    result = cli(
        "reproduce", "--profile", "published", "--pairs", "ro-en,fr-en", "--out", tmp_path / "run", "--strict"
    )
    assert result.returncode == 1
    assert "bio-mqm/fr-en" in result.stdout
    assert "Missing: bio-mqm/fr-en" in result.stderr
    assert ("mlqe-pe/ro-en", "length") in correlations(tmp_path / "run")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--profile quik", "did you mean 'quick'"),
        ("--profile absent.toml", "cannot read"),
        ("--pairs fi-en", "nothing for fi-en"),
    ],
)
def test_bad_input_gets_one_line(cli, tmp_path, arguments, message):
    result = cli("reproduce", "--out", tmp_path, *arguments.split())
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


@pytest.mark.usefixtures("public_data")
def test_a_suite_that_only_scores_shows_each_scorer_or_why_not(cli, tmp_path):
    suite = 'rated = ["wmt22-qe"]\nmax_rows = 30\n[scorers]\nothers = ["chrf", "d-tp", "length"]\n'
    suite += '[[experiments]]\nlang = "ro-en"\nrated = ["mlqe-pe/ro-en"]\n'
    (tmp_path / "mine.toml").write_text(suite)
    options = ["--profile", tmp_path / "mine.toml", "--pairs", "ro-en,en-ru", "--out", tmp_path / "run"]
    result = cli("reproduce", *options)
    assert result.returncode == 0
    assert {("mlqe-pe/ro-en:sample", "chrf"), ("wmt22-qe/en-ru:sample", "length")} < correlations(
        tmp_path / "run"
    ).keys()
    assert "chrf on wmt22-qe/en-ru" in result.stderr and "d-tp on mlqe-pe/ro-en" in result.stderr


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        ('published = true\n[scorers]\nothers = ["chrf"]', "nothing would run chrf of scorers.others"),
        ('rated = ["ted"]\n[scorers]\nown = ["tp"]', "nothing would run tp of scorers.own"),
        ('rated = ["ted"]\n[scorers]\nothers = ["chrf:ordr=2"]', "unknown chrf setting"),
        ('rated = ["wmt42"]', "did you mean"),
        ('[[experiments]]\nlang = "ro-en"\ntrain = ["mlqe-pe/train"]', "also needs dev, domain, recipe"),
    ],
)
def test_a_suite_that_cannot_do_what_it_says_is_refused(cli, tmp_path, suite, message):
    (tmp_path / "mine.toml").write_text(suite)
    result = cli("reproduce", "--profile", tmp_path / "mine.toml", "--out", tmp_path / "run")
    assert result.returncode == 2 and message in result.stderr


def test_slow_scorers_get_a_seeded_sample_of_their_own_size(public_data, tmp_path, monkeypatch):
    monkeypatch.setattr("canmt.reports.render.draw_report", lambda *_: [])
    text = '[[scoring]]\nrated = ["ted/en-de", "demetr"]\nscorers = ["chrf"]\nmax_rows = 200\n'
    (path := tmp_path / "suite.toml").write_text(text)
    suite = load_suite(str(path), Limits())
    results = Reproduction(suite, Limits(), tmp_path / "run", Context()).run(
        "canmt reproduce", rank_by="kendall"
    )
    sizes = {name: one["rows"] for name, one in results.provenance["datasets"].items()}
    assert list(sizes) == ["ted/en-de:sample", "demetr:sample"] and all(
        130 < n <= 200 for n in sizes.values()
    )
    assert {row["statistic"] for row in results.ranking} == {"kendall"}
    path.write_text(text * 2)
    with pytest.raises(canmt.InputError, match="ted/en-de is in two `rated` lists"):
        Reproduction(load_suite(str(path), Limits()), Limits(), tmp_path, Context()).check()


@pytest.mark.usefixtures("public_data")
def test_each_proxy_and_the_stored_ratings_get_a_table(cli, tmp_path):
    suite = SUITE.replace('"canmt",', '"canmt", "rtt-bleu:own=true",')
    suite = suite.replace("multi30k/flickr2016", "newstest/2014")
    proxies = 'proxies = { chrF = "chrf", BLEU = "bleu" }'
    (tmp_path / "suite.toml").write_text(f'{proxies}\n{suite}model_labelled = "t5-small.tsv"\n')
    out, limits = tmp_path / "run", ("--max-steps", 1, "--max-rows", 30)
    assert cli("reproduce", "--profile", tmp_path / "suite.toml", "--out", out, *limits).returncode == 0
    sets = json.loads((out / "provenance.json").read_bytes())["datasets"]
    assert {name: (one["rows"], one["gold"]["kind"]) for name, one in sets.items()} == {
        "newstest/en-de:own-2014-rated": (200, "model-labelled"),
        "newstest/en-de:own-2014": (30, "proxy"),
        "newstest/en-de:own-2014-BLEU": (30, "proxy"),
    }
    assert float(correlations(out)["newstest/en-de:own-2014-rated", "chrf"]["low"]) > 0.2  # the lines match
    assert not (out / "models/en-de-backward").exists()


@pytest.mark.usefixtures("public_data")
def test_a_stopped_run_leaves_the_report_so_far_unless_a_finished_one_is_there(cli, tmp_path, monkeypatch):
    stage = '[[scoring]]\nrated = ["mlqe-pe/{}-en"]\nscorers = ["chrf"]\nmax_rows = 30\n'.format
    (tmp_path / "suite.toml").write_text(stage("ro") + stage("et"))
    out = tmp_path / "run"

    def run(stopped):
        def load(name):
            if stopped and "et-en" in name:
                raise canmt.InputError("stopped")
            return load_named(name)

        monkeypatch.setattr("canmt.benchmarks.runs.reproduce.run.load_named", load)
        result = cli("reproduce", "--profile", tmp_path / "suite.toml", "--out", out)
        assert result.returncode == (2 if stopped else 0)
        marked = "unfinished" in (out / "report.html").read_text(encoding="utf-8")
        return len({name for name, _ in correlations(out)}), marked, "Pearson" in result.stderr

    assert [run(True), run(False), run(True)] == [(1, True, True), (2, False, True), (2, False, False)]
