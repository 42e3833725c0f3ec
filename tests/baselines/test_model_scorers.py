import json
import math
import shutil

import pytest
import sacrebleu
import torch
from safetensors.torch import load_file, save_file

import canmt
from tests import toy


@pytest.fixture
def score(toy_model):
    def run(spec, translations=toy.TARGETS[:4], sources=toy.SOURCES[:4], model=toy_model, **more):
        (result,) = canmt.score(
            spec, translations, sources=sources, model=model, **{"cache": False, **more}
        ).values()
        return result

    return run


def test_tp_is_the_mean_of_given_log_probabilities(cli, tmp_path):
    log_probs = [math.log(0.5), math.log(0.25), math.log(0.5)]
    assert canmt.score("tp", ["a b"], log_probs=[log_probs])["tp"].values == pytest.approx(
        [-0.9242], abs=1e-4
    )
    (tmp_path / "mt").write_text("a b\n")
    (tmp_path / "probs").write_text(" ".join(map(str, log_probs)))
    result = cli(
        "score",
        "--scorer",
        "tp",
        "-t",
        tmp_path / "mt",
        "--log-probs",
        tmp_path / "probs",
        "--format",
        "jsonl",
    )
    assert json.loads(result.stdout)["tp"] == pytest.approx(-0.9242, abs=1e-4)
    with pytest.raises(canmt.InputError, match="none above 0"):
        canmt.score("tp", ["a b"], log_probs=[[0.5, 0.25]])


def test_tp_is_the_same_from_search_and_from_forced_decoding(score, toy_model):
    from canmt.model.opening import open_own_model

    model = open_own_model(toy_model)
    found = model.load_torch().generate(
        torch.tensor(model.codec.encode_sources(toy.SOURCES[:1])),
        num_beams=3,
        max_new_tokens=30,
        output_scores=True,
        return_dict_in_generate=True,
    )
    translation = model.codec.decode(tuple(found.sequences[0].tolist()))
    for backend in ("torch", "ctranslate2"):
        forced = score(f"tp:backend={backend}", [translation], toy.SOURCES[:1])
        assert forced.values == pytest.approx(found.sequences_scores.tolist(), abs=1e-4)


def test_d_tp_varies_repeats_under_a_seed_and_leaves_no_trace(score):
    plain = score("tp:backend=torch").values
    generator = torch.get_rng_state()
    first = score("d-tp")
    assert torch.equal(generator, torch.get_rng_state())
    assert "passes:30" in first.signature
    assert all(each.extras["variance"] > 0 for each in first.scores)
    assert score("d-tp").values == first.values != score("d-tp:seed=2").values
    assert first.values == pytest.approx(plain, abs=0.3)
    assert score("tp:backend=torch").values == plain


def test_d_tp_is_refused_without_dropout(score, toy_model, tmp_path):
    shutil.copytree(toy_model, tmp_path / "model")
    config = tmp_path / "model/canmt.json"
    config.write_text(config.read_text().replace('"dropout": 0.1', '"dropout": 0.0'))
    with pytest.raises(canmt.InputError, match="needs dropout"):
        score("d-tp", model=tmp_path / "model")


def test_other_weights_under_the_same_name_miss_the_cache(score, toy_model, tmp_path):
    model = shutil.copytree(toy_model, tmp_path / "model")
    before = score("canmt", model=model, cache=True)
    weights = {name: 0.9 * value for name, value in load_file(model / "model.safetensors").items()}
    save_file(weights, model / "model.safetensors")
    after = score("canmt", model=model, cache=True)
    assert after.signature != before.signature
    assert after.cost.segments == 4
    assert after.values != pytest.approx(before.values, abs=1e-3)


@pytest.mark.parametrize("spec", ["rtt-bleu", "rtt-bleu:own=true"])
def test_round_trip_is_bleu_of_the_back_translation(score, toy_backward_model, spec):
    backward = None if "own" in spec else toy_backward_model
    result = score(spec, [toy.TARGETS[0], toy.TARGETS[5]], toy.SOURCES[:2], backward_model=backward)
    back = [each.extras["back_translation"] for each in result.scores]
    assert back == [toy.SOURCES[0], toy.SOURCES[5]]
    assert result.values == pytest.approx([100, sacrebleu.sentence_bleu(back[1], [toy.SOURCES[1]]).score])


@pytest.mark.parametrize("spec", ["canmt", "tp", "d-tp", "rtt-bleu"])
def test_a_copy_of_the_source_is_flagged(score, toy_backward_model, spec):
    sources = [toy.SOURCES[0], toy.SOURCES[0], "12:30"]
    result = score(
        spec, [sources[0].upper(), toy.TARGETS[0], "12:30"], sources, backward_model=toy_backward_model
    )
    assert ["copied" in each.flags for each in result.scores] == [True, False, False]


def test_a_model_of_the_wrong_direction_is_refused(score, toy_model):
    with pytest.raises(canmt.InputError, match="translates en-de, but de-en is needed"):
        score("canmt", lang="de-en")
    with pytest.raises(canmt.InputError, match="translates en-de, but de-en is needed"):
        score("rtt-bleu", backward_model=toy_model)
