"""`canmt train --init` and `canmt export`, for each family."""

import filecmp
import json
import shutil
import subprocess
import time
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import ctranslate2
import pytest
import torch
import transformers
from safetensors.torch import load_file

import canmt
from canmt.data.languages import LanguagePair
from canmt.model.config import Decoding
from canmt.model.hub_model import HubModel
from canmt.model.opening import open_folder, open_translation_model
from canmt.model.transformer import is_t5, stacks
from canmt.model.weights import load_network
from canmt.training.config import build_config
from canmt.training.run import train
from canmt.translation.backends import open_translator
from canmt.translation.translator import encode_pairs
from tests import pretrained, toy
from tests.peers.check_fairseq import FIXTURES, KEPT_AS_FIXTURES

EN_DE = LanguagePair("en", "de")
BACKENDS = ("torch", "ctranslate2")
SOURCES, TARGETS = toy.SOURCES[:3], toy.TARGETS[:3]
SCHEDULE = {"batch_tokens": 256, "learning_rate": 0.02, "warmup_steps": 2, "precision": "float32"}


@pytest.fixture(scope="module", autouse=True)
def _no_pictures():
    """Drawing takes longer than these runs. The test that kills a process draws one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("canmt.training.curve.draw_learning_curve", lambda *arguments: None)
        yield


def extend(base, out, steps=12, schedule=(), **init):
    training = SCHEDULE | {"max_steps": steps, "validate_every": 4} | dict(schedule)
    config = build_config(
        {"init": {"model": str(base), **init}, "training": training, "decoding": {"beam_size": 2}}
    )
    return train(config, EN_DE, toy.TRAIN[:300], out, toy.DEV[:6])


def values(scorer, model, sources=SOURCES, targets=TARGETS, lang="en-de"):
    (result,) = canmt.score(scorer, targets, sources=sources, lang=lang, model=model, cache=False).values()
    return result.values


@pytest.fixture(scope="module", params=[*pretrained.BUILDERS, *KEPT_AS_FIXTURES])
def made(request, tmp_path_factory):
    folder, family = tmp_path_factory.mktemp("pretrained"), request.param
    base = (
        FIXTURES / family if family in KEPT_AS_FIXTURES else pretrained.write_model(family, folder / "base")
    )
    summary = extend(base, folder / "model", steps=8, schedule={"learning_rate": 0.005})
    return SimpleNamespace(family=family, base=base, model=folder / "model", summary=summary)


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    return pretrained.write_model("t5", tmp_path_factory.mktemp("t5") / "base")


def test_translate_gives_no_quality_for_text_that_the_model_cannot_read(made):
    clean, partly, mostly = canmt.load(made.model).translate(
        ["the dog", "the dog sees 猫 today", "東京タワー."]
    )
    assert [each.unknown_tokens for each in (partly, mostly)] == [True, True]
    assert (clean.quality < 0, partly.quality < 0, mostly.quality) == (True, True, None)


def test_a_translation_in_which_the_model_wrote_an_unknown_token_is_flagged(made, monkeypatch):
    model, codec = (
        canmt.load(made.model, backend="torch"),
        open_translation_model(str(made.model), EN_DE).codec,
    )
    for text, flagged in (("der Hund", False), ("der 猫 Hund", True)):
        found = [codec.encode_targets([text])]
        monkeypatch.setattr(
            "canmt.translation.torch_backend.TorchBackend.search", lambda *_, found=found: found
        )
        assert model.translate(["the dog"])[0].unknown_tokens == flagged


def test_the_unknown_share_counts_letters_on_either_side(made):
    codec = open_translation_model(str(made.base), EN_DE).codec
    sources, targets = (
        ["the dog", "東京", "the dog", "dog 東京大", ""],
        ["der Hund", "der Hund", "東京", "der", ""],
    )
    assert [pair.unknown for pair in encode_pairs(codec, sources, targets)] == [0, 1, 1, 0.5, 0]


def test_the_pretrained_model_is_loaded_once(t5, tmp_path, monkeypatch):
    loaded, load = [], HubModel.load_torch
    monkeypatch.setattr(HubModel, "load_torch", lambda model: loaded.append(model) or load(model))
    for run, steps in enumerate((1, 2, 2), 1):  # new, resumed, found finished
        config = build_config({"init": {"model": str(t5)}, "training": {"max_steps": steps}})
        train(config, EN_DE, toy.DEV, tmp_path, toy.DEV[:2])
        assert len(loaded) == run
    weights = tmp_path / "base/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(canmt.InputError, match="cannot be loaded"):
        train(config, EN_DE, toy.DEV, tmp_path, toy.DEV[:2])


def test_a_frozen_translator_gives_identical_translations_and_scores(made):
    original = open_translation_model(str(made.base), EN_DE)
    for backend in BACKENDS:
        before = open_translator(original, backend).translate(SOURCES, Decoding(beam_size=2))
        after = canmt.load(made.model, backend=backend).translate(SOURCES)
        assert [result.translation for result in after] == [output.text for output in before]
        assert any(output.text for output in before)
    for scorer in ("tp:backend=torch", "d-tp:passes=2"):
        assert values(scorer, made.model) == values(scorer, made.base)
    assert not any(name.startswith("translator") for name in load_file(made.model / "model.safetensors"))
    first, *_, last = (entry["losses"] for entry in made.summary["history"])
    assert last[0] == first[0]
    assert last[1] < first[1]


def test_both_back_ends_give_the_same_entropies(made):
    model = open_translation_model(str(made.model), EN_DE)
    stock, converted = (
        open_translator(model, name).force([*SOURCES, "the dog"], [*TARGETS, ""], entropies=True)
        for name in BACKENDS
    )
    for one, other in zip(stock, converted, strict=True):
        assert len(one.ids) == len(one.entropies) > 0
        assert other.log_probs == pytest.approx(one.log_probs, abs=1e-3)
        assert other.entropies == pytest.approx(one.entropies, abs=1e-3)


def test_both_back_ends_score_the_loss_that_training_validated(made):
    sources, targets = zip(*toy.DEV[:6], strict=True)
    for scorer, loss in zip(("tp", "canmt"), made.summary["validation"]["losses"], strict=True):
        ours, converted = (
            values(f"{scorer}:backend={name}", made.model, sources, targets) for name in BACKENDS
        )
        assert converted == pytest.approx(ours, abs=1e-4)
        if made.family not in ("m2m100", "nllb"):  # their language mark is trained, but not scored
            scores = canmt.score(scorer, targets, sources=sources, model=made.model)[scorer].scores
            assert -fmean(value for score in scores for value in score.extras["log_probs"]) == pytest.approx(
                loss, abs=1e-4
            )


def test_the_stream_is_the_decoder_without_cross_attention_and_causal_mask(made):
    network = load_network(open_folder(made.model))
    decoder, stream = stacks(network.translator)[1], stacks(network.reconstructor)[0]
    for name, parameter in decoder.named_parameters():
        if "EncDecAttention.o" in name:
            parameter.zero_()
    if not is_t5(network.translator):
        for layer in decoder.layers:
            layer.encoder_attn.out_proj.weight.zero_()
            layer.encoder_attn.out_proj.bias.zero_()
            layer.encoder_attn_layer_norm = torch.nn.Identity()
    one_token, memory = torch.tensor([[9]]), torch.randn(1, 3, 16)
    torch.testing.assert_close(stream(one_token)[0], decoder(one_token, encoder_hidden_states=memory)[0])
    first, second = stream(torch.tensor([[9, 10, 11], [9, 10, 12]]))[0][:, 0]
    assert not torch.allclose(first, second)
    own = {id(parameter) for parameter in decoder.parameters()}
    assert all(id(value) in own or "relative_attention" in name for name, value in stream.named_parameters())


def check_export(cli, model, out, has_tokenizer=True):
    """The stock libraries alone give our TP, Q and translations from the exported folders."""
    assert cli("export", "--model", model, "--out", out).returncode == 0
    described, folder = json.loads((out / "export.json").read_text()), open_folder(model)
    for half, scorer, texts in (
        ("translator", "tp", (SOURCES, TARGETS)),
        ("reconstructor", "canmt", (TARGETS, SOURCES)),
    ):
        codec, given = folder.codec(half == "reconstructor"), len(described[half]["target_prefix"])
        (source,), (target,) = codec.encode_sources(texts[0][:1]), codec.encode_targets(texts[1][:1])
        if has_tokenizer:
            tokenizer = transformers.AutoTokenizer.from_pretrained(out / half / "transformers")
            batch = tokenizer(described[half]["source_prefix"] + texts[0][0], text_target=texts[1][0])
            assert (tuple(batch["input_ids"]), tuple(batch["labels"])) == (source, target)
        expected = pytest.approx(values(scorer, model)[0], abs=1e-4)
        stock = transformers.AutoModelForSeq2SeqLM.from_pretrained(out / half / "transformers")
        assert stock.config.num_hidden_layers == getattr(stock.config, "encoder_layers", None) or is_t5(stock)
        logits = stock(torch.tensor([source]), labels=torch.tensor([target])).logits[0, given:]
        assert -torch.nn.functional.cross_entropy(logits, torch.tensor(target[given:])).item() == expected
        spelled = [
            [[side[number] for number in ids]]
            for side, ids in zip(codec.tokens(), (source, target[:-1]), strict=True)
        ]
        (scored,) = ctranslate2.Translator(str(out / half / "ctranslate2")).score_batch(*spelled)
        assert fmean(scored.log_probs[given:]) == expected
        if (
            half == "translator"
            and not (
                ours := canmt.load(model, backend="torch").translate(SOURCES[:1], beam_size=1)[0]
            ).truncated
        ):
            assert (
                codec.decode(tuple(stock.generate(torch.tensor([source]), num_beams=1)[0, 1:].tolist()))
                == ours.translation
            )


def test_export(cli, made, tmp_path):
    check_export(cli, made.model, tmp_path / "out", has_tokenizer=made.family != "post-norm-bpe")


@pytest.mark.parametrize(("norm", "shared"), [("pre", True), ("pre", False), ("post", False)])
def test_export_of_a_model_trained_from_scratch(cli, tmp_path, norm, shared):
    config = toy.config(model={"norm": norm}, vocabulary={"shared": shared}, training={"max_steps": 4})
    train(config, EN_DE, toy.TRAIN[:300], tmp_path / "model", toy.DEV[:2])
    check_export(cli, tmp_path / "model", tmp_path / "out")
    result = cli("export", "--model", tmp_path / "model", "--out", tmp_path / "out")
    assert (result.returncode, "is not empty" in result.stderr) == (2, True)


def test_a_plain_canmt_transformer_can_be_exported_and_extended(cli, tmp_path):
    config = toy.config(model={"self_estimator": False}, training={"max_steps": 4})
    train(config, EN_DE, toy.TRAIN[:300], tmp_path / "plain", toy.DEV[:2])
    result = cli("export", "--model", tmp_path / "plain", "--out", tmp_path / "out", "--to", "ctranslate2")
    assert result.stdout.split() == [str(tmp_path / "out/translator/ctranslate2")]
    extend(tmp_path / "plain", tmp_path / "model", steps=2)
    assert values("tp", tmp_path / "model") == values("tp", tmp_path / "plain")
    assert all(value < 0 for value in values("canmt", tmp_path / "model"))


def test_q_tells_right_from_wrong_and_the_model_needs_its_original_no_more(tmp_path):
    shutil.copytree(FIXTURES / "pre-norm-sentencepiece", tmp_path / "base")
    extend(tmp_path / "base", tmp_path / "model", steps=120, schedule={"validate_every": 120})
    shutil.rmtree(tmp_path / "base")
    model = (tmp_path / "model").rename(tmp_path / "moved")
    right, wrong = (
        values("canmt", model, toy.SOURCES, targets) for targets in (toy.TARGETS, toy.TARGETS[::-1])
    )
    assert sum(good > bad for good, bad in zip(right, wrong, strict=True)) >= 24  # of 30
    trips = canmt.score("rtt-bleu", toy.SOURCES, sources=toy.TARGETS, lang="de-en", backward_model=model)
    assert trips["rtt-bleu"].corpus > 80


@pytest.mark.parametrize("family", ["t5", "marian", "m2m100"])
def test_fine_tuning_trains_both_halves_and_keeps_them_tied(cli, tmp_path, family):
    base = pretrained.write_model(family, tmp_path / "base")
    extend(base, tmp_path / "model", schedule={"validate_every": 12}, fine_tune=True, estimator_layers=1)
    assert fmean(values("tp", tmp_path / "model")) > fmean(values("tp", base)) + 0.3
    trained = load_file(tmp_path / "model/model.safetensors")
    assert all(
        "relative_attention" in name
        for name in trained
        if name.startswith("reconstructor") and ".encoder." in name
    )
    check_export(cli, tmp_path / "model", tmp_path / "out")


def test_the_same_command_after_a_kill_gives_the_same_model(cli, canmt_program, t5, toy_files, tmp_path):
    (tmp_path / "run.toml").write_text("[training]\nbatch_tokens = 128\nvalidate_every = 10\nmax_steps = 60")
    text = ["-s", toy_files / "test.en", "-t", toy_files / "test.de", "--lang", "en-de"]
    command = [str(word) for word in ("train", tmp_path / "run.toml", "--init", t5, *text, "--out")]
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    with subprocess.Popen([canmt_program, *command, killed], stderr=subprocess.DEVNULL) as process:
        while not (killed / "training/step-20.safetensors").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert "Resuming at step" in cli(*command, killed).stderr
    cli(*command, whole)
    assert filecmp.cmp(killed / "model.safetensors", whole / "model.safetensors", shallow=False)
    rows = cli("translate", "--model", killed, toy_files / "dev.en", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(row)["quality"] < 0 for row in rows] == [True] * len(toy.DEV)
    for message, arguments in (
        ("init.fine_tune False, not True", [*command, killed, "--fine-tune"]),
        ("another --init model", [*command, killed, "--init", FIXTURES / "post-norm-bpe"]),
        ("another --init model", ["train", *text, "--out", killed]),
    ):
        result = cli(*arguments)
        assert (result.returncode, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("settings", "more", "message"),
    [
        ("", ["--fine-tune"], "name the model to start from"),
        ("", ["--init", "t5", "--preset", "small"], "leave out --preset"),
        ("", ["--init", "t5", "--baseline"], "leave out --preset"),
        ("", ["--init", "t5", "--lang", "de-en"], "but de-en is needed"),
        ("", ["--init", "./absent"], "no model folder"),
        ("", ["--init", "absent.pt"], "no checkpoint file"),
        ("", ["--init", "bart"], "takes a Marian, M2M100"),
        ("", ["--init", "cut"], "cannot be loaded"),
        ("", ["--init", "partial"], "lacks weights"),
        ("[init]\nmodel = 't5'\nestimator_layers = 3", [], "decoder has 2"),
        ("[init]\nmodel = 't5'\nfinetune = true", [], "did you mean 'init.fine_tune'"),
        ("init = 't5'", [], "model = MODEL under [init]"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(
    cli, t5, toy_files, tmp_path, monkeypatch, settings, more, message
):
    monkeypatch.chdir(tmp_path)
    for name in ("t5", "bart", "cut", "partial"):
        shutil.copytree(t5, name)
    config = json.loads(Path("t5/config.json").read_text())
    Path("bart/config.json").write_text(json.dumps(config | {"model_type": "bart"}))
    Path("partial/config.json").write_text(json.dumps(config | {"num_layers": 4}))
    Path("cut/model.safetensors").write_bytes(Path("t5/model.safetensors").read_bytes()[:3000])
    Path("own.toml").write_text(settings)
    text = ["-s", toy_files / "test.en", "-t", toy_files / "test.de", "--lang", "en-de"]
    result = cli("train", "own.toml", *text, "--out", "model", *more)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
    assert not Path("model").exists()
