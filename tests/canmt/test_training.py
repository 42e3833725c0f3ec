import gzip
import json
import subprocess
import time

import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file

import canmt
from canmt.languages import LanguagePair
from canmt.model.config import PAD
from canmt.model.folder import ModelFolder
from canmt.training.corpus import Corpus, hold_out
from canmt.training.run import train
from canmt.training.trainer import learning_rate
from tests import toy

EN_DE = LanguagePair("en", "de")


@pytest.fixture
def command(toy_files):
    def arguments(out, *more):
        text = ["-s", toy_files / "train.en", "-t", toy_files / "train.de", "--lang", "en-de"]
        dev = ["--valid-source", toy_files / "dev.en", "--valid-target", toy_files / "dev.de"]
        return [str(word) for word in ("train", toy_files / "toy.toml", *text, *dev, "--out", out, *more)]

    return arguments


def outcome(folder):
    summary = json.loads((folder / "training.json").read_text())
    return (folder / "model.safetensors").read_bytes(), summary["history"], summary["averaged_steps"]


def test_seven_steps_a_resume_and_thirteen_equal_twenty(cli, command, tmp_path):
    cli(*command(tmp_path / "whole", "--max-steps", 20))
    cli(*command(tmp_path / "parts", "--max-steps", 7))
    assert "Resuming at step 7" in cli(*command(tmp_path / "parts", "--max-steps", 20)).stderr
    assert outcome(tmp_path / "parts") == outcome(tmp_path / "whole")
    assert "already trained" in cli(*command(tmp_path / "parts", "--max-steps", 20)).stderr


def test_the_same_command_after_a_kill_gives_the_same_model(cli, command, canmt_program, tmp_path):
    killed = tmp_path / "killed"
    with subprocess.Popen(
        [canmt_program, *command(killed, "--max-steps", 50)], stderr=subprocess.DEVNULL
    ) as process:
        while not (killed / "training/step-15.safetensors").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    with pytest.raises(canmt.InputError, match="no weights yet"):
        canmt.load(killed)
    assert "Resuming at step" in cli(*command(killed, "--max-steps", 50)).stderr
    cli(*command(tmp_path / "whole", "--max-steps", 50))
    assert outcome(killed) == outcome(tmp_path / "whole")


def test_the_model_is_the_mean_of_the_last_five_checkpoints(tmp_path):
    noisy = {"max_steps": 50, "validate_every": 5, "batch_tokens": 8, "learning_rate": 0.05}
    settings = toy.config(training=noisy)
    summary = train(settings, EN_DE, toy.TRAIN, tmp_path, toy.DEV)
    assert summary["averaged_steps"] == [30, 35, 40, 45, 50]
    checkpoints = [
        load_file(tmp_path / f"training/step-{step}.safetensors") for step in summary["averaged_steps"]
    ]
    for name, value in load_file(tmp_path / "model.safetensors").items():
        torch.testing.assert_close(value, torch.stack([each[name] for each in checkpoints]).mean(0))


def test_stops_early_when_validation_gets_worse_and_keeps_its_patience_over_a_resume(tmp_path):
    unrelated = [("Qxz wvk 0815", "Jjy ppq 4711"), ("@@ ## §§", "%% && ??")]

    def run(out, steps):
        return train(
            toy.config(training={"patience": 3, "max_steps": steps}), EN_DE, toy.TRAIN, out, unrelated
        )

    whole = run(tmp_path / "whole", 250)
    losses = [sum(entry["losses"]) for entry in whole["history"]]
    assert whole["steps"] < 250
    assert losses.index(min(losses)) == len(losses) - 4
    assert max(whole["averaged_steps"]) <= whole["steps"]
    run(tmp_path / "parts", whole["steps"] - 7)
    run(tmp_path / "parts", 250)
    assert outcome(tmp_path / "parts") == outcome(tmp_path / "whole")


def test_gzip_baseline_separate_vocabularies_and_a_held_out_part(cli, toy_files, tmp_path):
    for language, extra in (("en", "\nword\n" + "long " * 300), ("de", "Wort\n\nlang")):
        text = (toy_files / f"train.{language}").read_text() + extra + "\n"
        (tmp_path / f"{language}.gz").write_bytes(gzip.compress(text.encode()))
    out = tmp_path / "model"
    options = ["--lang", "en-de", "--out", out, "--baseline", "--separate-vocabularies", "--max-steps", 3]
    result = cli(
        "train", toy_files / "toy.toml", "-s", tmp_path / "en.gz", "-t", tmp_path / "de.gz", *options
    )
    assert "2 pairs with an empty side" in result.stderr
    assert "1 pairs of 256 tokens" in result.stderr
    assert (out / "source.spm").read_bytes() != (out / "target.spm").read_bytes()
    assert not any(name.startswith("reconstructor") for name in load_file(out / "model.safetensors"))
    assert (out / "learning-curve.png").read_bytes().startswith(b"\x89PNG")
    assert canmt.load(out).translate(["the dog sees boats."])[0].quality is None
    with pytest.raises(canmt.InputError, match="plain Transformer"):
        canmt.score("canmt", ["b"], sources=["a"], model=out)


def test_an_epoch_holds_each_pair_once_within_the_token_budget(toy_model):
    folder = ModelFolder.open(toy_model)
    corpus = Corpus(toy.TRAIN, folder.codec(), 256)
    batches = corpus.epoch(100, seed=1, number=0)
    assert sorted(index for batch in batches for index in batch) == list(range(len(toy.TRAIN)))
    assert all(side.numel() <= 100 for batch in batches for side in corpus.batch(batch, torch.device("cpu")))
    source, target = corpus.batch([3], torch.device("cpu"))
    assert (
        folder.source.decode(source[source != PAD].tolist()),
        folder.target.decode(target[0].tolist()),
    ) == toy.TRAIN[3]
    assert (
        next(corpus.batches_from(len(batches) + 2, 100, seed=1))
        == corpus.epoch(100, seed=1, number=1)[2]
        != batches[2]
    )


def test_held_out_sources_are_not_trained_on():
    training, held_out = hold_out(toy.TRAIN + [(source, "anders") for source, _ in toy.TRAIN])
    assert held_out
    assert not {source for source, _ in training} & {source for source, _ in held_out}


def test_learning_rate_warms_up_and_decays():
    inverse_root = toy.config(training={"learning_rate": 1.0, "warmup_steps": 100}).training
    inverse_root = inverse_root.model_copy(update={"decay_steps": None})
    assert [learning_rate(inverse_root, step) for step in (1, 100, 400)] == pytest.approx([0.01, 1, 0.5])
    linear = inverse_root.model_copy(update={"decay_steps": 299})
    assert [learning_rate(linear, step) for step in (100, 200, 299)] == pytest.approx([1, 0.5, 0.005])


@pytest.mark.parametrize(
    ("settings", "more", "message"),
    [
        ("", ["-t", "short.de"], "has 1950, short.de has 1"),
        ("", ["-s", "absent.en"], "cannot read absent.en"),
        ("", ["--preset", "huge"], "unknown preset 'huge'"),
        ("", ["--lang", "german"], "not a language pair"),
        ("", ["--max-steps", "0"], "max_steps"),
        ("", ["--device", "tpu"], "unknown device"),
        ("", ["--out", "."], "holds no training run"),
        ("[training]\nlearning_rte = 1", [], "did you mean 'training.learning_rate'"),
        ("[model]\nheads = 7", [], "multiple of heads"),
        ("[model", [], "not valid TOML"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(
    cli, command, tmp_path, monkeypatch, settings, more, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.de").write_text("eins\n")
    (tmp_path / "own.toml").write_text(settings)
    result = cli("train", "own.toml", *command("model", *more)[2:])
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["own.toml", "short.de"]


def test_another_run_never_overwrites_a_model(cli, command, toy_files, tmp_path):
    cli(*command(tmp_path, "--max-steps", 2))
    before = outcome(tmp_path)
    assert "training.seed 1, not 2" in cli(*command(tmp_path, "--seed", 2)).stderr
    other_text = ["-s", toy_files / "test.en", "-t", toy_files / "test.de"]
    assert "other text" in cli(*command(tmp_path, *other_text)).stderr
    with FileLock(tmp_path / "training/lock"):
        assert "another process" in cli(*command(tmp_path)).stderr
    assert outcome(tmp_path) == before
