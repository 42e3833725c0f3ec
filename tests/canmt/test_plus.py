import json
import sys

import numpy as np
import pytest
import torch
import transformers

import canmt
from canmt.benchmarks.ablation.damage import damaged
from canmt.benchmarks.ablation.measures import auc
from tests import toy
from tests.baselines.standins import tiny_bert, tiny_deberta

LIGHT, MATCHING = "canmt-plus:light=true", "canmt-plus:entailment=none"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("plus") / "bert")


def scores(spec, sources, translations, **more):
    (scored,) = canmt.score(spec, translations, sources=sources, **more).values()
    return scored.scores


def test_align_is_the_mean_of_the_worse_half_of_the_best_cosines(encoder):
    source, translation = "class object method string", "value function name"
    tokenizer, model = (
        kind.from_pretrained(encoder) for kind in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    with torch.no_grad():
        outputs = [
            model(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
            for text in (source, translation)
        ]
    states = [output.hidden_states[1][0, 1:-1] for output in outputs]
    cosines = torch.cosine_similarity(states[0][:, None], states[1][None], dim=2).clamp(0)
    assert cosines.shape == (4, 3)
    expected = sum(cosines.amax(side).sort().values[:2].mean() for side in (0, 1)) / 2
    (score,) = scores(f"align:checkpoint={encoder}:layer=1", [source], [translation])
    assert score.value == pytest.approx(expected.item(), abs=1e-5)
    (plus,) = scores(f"{MATCHING}:checkpoint={encoder}:layer=1", [source], [translation])
    sentences = torch.cosine_similarity(*(output.pooler_output for output in outputs)).item()
    assert plus.value == pytest.approx(2 * (expected.item() - 1) + 1.34 * (sentences - 1), abs=1e-5)


def test_a_blank_source_is_scored_beside_others(toy_model):
    found = canmt.score("canmt-plus:light=true", ["der Hund"] * 2, sources=["", "the dog"], model=toy_model)
    blank, given = found["canmt-plus"].values
    assert -np.inf < blank < given


def test_entailment_is_the_root_of_the_stock_models_odds_against_a_contradiction(encoder, tmp_path):
    folder, pair = tiny_deberta(tmp_path / "deberta"), ("class object method string", "value function name")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    with torch.no_grad():
        logits = torch.cat(
            [model(**tokenizer(*each, return_tensors="pt")).logits for each in (pair, pair[::-1])]
        )
    log_odds = -logits.softmax(1)[:, 2].logit().mean().item()
    with_it, without = (
        scores(f"canmt-plus:checkpoint={encoder}:layer=1:entailment={each}", pair[:1], pair[1:])[0]
        for each in (folder, "none")
    )
    assert with_it.extras["signals"]["entailment"] + 1 == pytest.approx(
        np.exp(log_odds - 10) ** 0.25, rel=1e-4
    )
    assert with_it.value - without.value == pytest.approx(0.9 * with_it.extras["signals"]["entailment"])


@pytest.mark.parametrize("name", ["align", MATCHING])
def test_a_copy_or_nothing_scores_worst_and_a_kept_number_best(encoder, name):
    sources = ["the class has a method"] * 3 + ["1,024"]
    translations = ["the class has a method", "", "ein object mit function", "1,024"]
    copy, empty, other, number = scores(f"{name}:checkpoint={encoder}:layer=2", sources, translations)
    assert max(copy.value, empty.value) < other.value < number.value
    assert copy.flags == ["copied"]


def test_the_systems_log_probabilities_count_only_when_asked_for(encoder):
    spec, log_probs = f"{MATCHING}:checkpoint={encoder}:layer=1", [[-0.1, -0.1], [-4.0, -0.1]]
    for setting, differ in (("", False), (":given=true", True)):
        sure, unsure = scores(spec + setting, ["class"] * 2, ["value"] * 2, log_probs=log_probs)
        assert (sure.value > unsure.value) == differ


def test_the_light_setting_tells_every_kind_of_damage_from_sound_translations(toy_model):
    for kind, texts in damaged(toy.SOURCES, toy.TARGETS).items():
        values = [
            score.value for score in scores(LIGHT, toy.SOURCES * 2, toy.TARGETS + texts, model=toy_model)
        ]
        assert auc(values, np.arange(60) < 30) > 0.95, kind


@pytest.fixture
def command(cli, toy_model, tmp_path):
    (tmp_path / "in.tsv").write_text(
        "source\tmt\nthe dog  sees boats.\tder Hund wäscht Boote.\n", encoding="utf-8"
    )
    return lambda *more: (
        cli("score", "--scorer", LIGHT, "--model", toy_model, "--table", tmp_path / "in.tsv", *more).stdout
    )


def test_marks_have_character_offsets(command):
    row = json.loads(command("--format", "jsonl"))
    assert [(mark["start"], mark["end"]) for mark in row["canmt-plus.lost"]] == [(9, 13)]
    assert [(mark["start"], mark["end"]) for mark in row["canmt-plus.wrong"]] == [(9, 15)]
    assert "\tsees\twäscht\t" in command("--format", "tsv")


def test_marks_are_red_on_a_terminal_and_else_in_brackets(command, monkeypatch):
    assert "der Hund [wäscht] Boote." in command()
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "der Hund \x1b[1;4;31mwäscht\x1b[0m Boote." in command()


def test_the_report_marks_the_words_also_when_it_is_drawn_again(cli, toy_model, tmp_path):
    translations = ["der Hund wäscht <b>", *toy.TARGETS[1:8]]
    table = {"source": toy.SOURCES[:8], "mt": translations, "human": [1, 5, 4, 5, 4, 5, 4, 5]}
    canmt.evaluate(table, "human", scorers=LIGHT, model=toy_model, out=tmp_path, resamples=20)
    (tmp_path / "report.html").unlink()
    assert cli("report", tmp_path).returncode == 0
    assert "&lt;<mark>b</mark>&gt;" in (tmp_path / "report.html").read_text(encoding="utf-8")
