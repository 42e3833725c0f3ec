import io
import json
import shutil
import subprocess
import sys

import pytest
import torch

import canmt
from canmt.model.config import END, START
from canmt.model.opening import open_folder
from canmt.model.weights import load_network
from tests import toy

ODD_SOURCES = [
    "boats boats the",
    "Nobody taught me these words",
    "猫",
    "the dog sees old cups and my aunt buys",
]


@pytest.fixture(scope="module")
def model(toy_model):
    return canmt.load(toy_model)


@pytest.fixture(scope="module")
def post_norm_model(tmp_path_factory):
    from canmt.data.languages import LanguagePair
    from canmt.training.run import train

    out = tmp_path_factory.mktemp("post")
    settings = toy.config(
        model={"norm": "post"}, vocabulary={"shared": False}, training={"max_steps": 80, "validate_every": 80}
    )
    train(settings, LanguagePair("en", "de"), toy.TRAIN, out, toy.DEV)
    return out


def test_translates_sentences_that_it_never_saw(model):
    assert [result.translation for result in model.translate(toy.SOURCES)] == toy.TARGETS


def test_quality_is_equation_6(model, toy_model):
    (result,) = model.translate(toy.SOURCES[:1])
    folder = open_folder(toy_model)
    (source,), (translation,) = (
        folder.source.encode([result.source]),
        folder.target.encode([result.translation]),
    )
    logits = (
        load_network(folder)
        .reconstructor(
            input_ids=torch.tensor([[*translation, END]]), decoder_input_ids=torch.tensor([[START, *source]])
        )
        .logits[0]
    )
    cross_entropy = torch.nn.functional.cross_entropy(logits, torch.tensor([*source, END]))
    assert result.quality == pytest.approx(-cross_entropy.item(), abs=1e-5)
    scored = canmt.score("canmt", [result.translation], sources=[result.source], model=toy_model)
    assert scored["canmt"].values == pytest.approx([result.quality], abs=1e-5)


def test_quality_falls_sharply_for_another_sentences_translation(toy_model):
    right, swapped = (
        canmt.score("canmt", translations, sources=toy.SOURCES, model=toy_model)["canmt"]
        for translations in (toy.TARGETS, toy.TARGETS[1:] + toy.TARGETS[:1])
    )
    assert max(swapped.values) < min(right.values)
    assert swapped.corpus < right.corpus - 1


@pytest.mark.parametrize("folder", ["toy_model", "post_norm_model"])
@pytest.mark.parametrize(("beam_size", "length_penalty"), [(1, 1.0), (4, 0.6), (5, 1.0)])
def test_both_back_ends_agree(request, folder, beam_size, length_penalty):
    fast, stock = (
        canmt.load(request.getfixturevalue(folder), backend=backend).translate(
            toy.SOURCES + ODD_SOURCES, beam_size=beam_size, length_penalty=length_penalty
        )
        for backend in ("ctranslate2", "torch")
    )
    assert [result.translation for result in fast] == [result.translation for result in stock]
    assert [result.quality for result in fast] == pytest.approx(
        [result.quality for result in stock], abs=1e-4
    )


def test_length_penalty_lengthens_translations(post_norm_model):
    short, long = (
        sum(
            len(result.translation)
            for result in canmt.load(post_norm_model).translate(
                ODD_SOURCES, beam_size=4, length_penalty=penalty
            )
        )
        for penalty in (0, 10)
    )
    assert short < long


def test_a_line_is_translated_alike_alone_and_among_others(model):
    together = model.translate(["", *ODD_SOURCES, "the cat " * 40])
    assert together[0].translation == ""
    for result in together:
        (alone,) = model.translate([result.source])
        assert (alone.translation, alone.quality) == (
            result.translation,
            pytest.approx(result.quality, abs=1e-4),
        )
    assert model.translate([]) == []


def test_a_long_paragraph_is_translated_to_its_end(model):
    (result,) = model.translate([" ".join(toy.SOURCES * 4)])
    assert result.translation == " ".join(toy.TARGETS * 4)
    assert not result.truncated


def test_a_few_sentences_on_one_line_are_all_translated(model, toy_model):
    sources = [source.capitalize() for source in toy.SOURCES[:3]]
    alone = [result.translation for result in model.translate(sources)]
    (result,) = model.translate([" ".join(sources)])
    assert result.translation == " ".join(alone)
    scored = canmt.score("canmt", [result.translation], sources=[result.source], model=toy_model)
    assert result.quality == pytest.approx(scored["canmt"].corpus, abs=1e-4)


def test_reranking_raises_quality_and_both_back_ends_pick_alike(post_norm_model):
    sources = ODD_SOURCES + [" ".join(reversed(source.split())) for source in toy.SOURCES]
    plain = canmt.load(post_norm_model).translate(sources, beam_size=6)
    fast, stock = (
        canmt.load(post_norm_model, backend=backend).translate(sources, rerank=6)
        for backend in ("ctranslate2", "torch")
    )
    assert [each.translation for each in fast] == [each.translation for each in stock]
    assert sum(each.quality for each in fast) > sum(each.quality for each in plain)


def test_a_plain_transformer_cannot_rerank(toy_backward_model):
    with pytest.raises(canmt.InputError, match="no Q to rerank by"):
        canmt.load(toy_backward_model).translate(["der Hund"], rerank=2)


def test_command_prints_each_translation_with_its_quality(cli, toy_model, toy_files, monkeypatch):
    result = cli("translate", "--model", toy_model, toy_files / "test.en", "--format", "jsonl")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["translation"] for row in rows] == toy.TARGETS
    assert all(-1 < row["quality"] < 0 for row in rows)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"\r\n{toy.SOURCES[0]}".encode("utf-16"))))
    assert cli("translate", "--model", toy_model, "--text").stdout == f"\n{toy.TARGETS[0]}\n"


@pytest.mark.parametrize(
    "job",
    [
        "canmt.load({!r}).translate(['a'])",
        "canmt.score('canmt-plus:light=true', ['a'], sources=['b'], model={!r}, cache=False)",
    ],
)
def test_a_converted_model_runs_without_torch(model, toy_model, job):
    model.translate(["a"])
    program = f"import canmt, sys; {job.format(str(toy_model))}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_works_when_the_cache_cannot_be_written(toy_model, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CANMT_CACHE", str(tmp_path / "file" / "cache"))
    assert canmt.load(toy_model).translate(toy.SOURCES[:1])[0].translation == toy.TARGETS[0]


@pytest.mark.parametrize("name", ["model.bin", "config.json", "shared_vocabulary.json", "checksum"])
@pytest.mark.parametrize("damage", ["cut", "zeroed", "deleted"])
def test_a_damaged_conversion_is_converted_again(toy_model, tmp_path, monkeypatch, name, damage):
    monkeypatch.setenv("CANMT_CACHE", str(tmp_path))
    expected = canmt.load(toy_model).translate(toy.SOURCES[:2])
    whole = {path: path.read_bytes() for path in tmp_path.glob(f"ctranslate2/*/{name}")}
    assert len(whole) == 2
    for path, content in whole.items():
        path.write_bytes(content[: len(content) // 2].ljust(len(content) if damage == "zeroed" else 0, b"\0"))
        if damage == "deleted":
            path.unlink()
    assert canmt.load(toy_model).translate(toy.SOURCES[:2]) == expected
    assert {path: path.read_bytes() for path in tmp_path.glob(f"ctranslate2/*/{name}")} == whole


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("canmt.json", b'{"format_version": 2}', "needs a newer canmt"),
        ("canmt.json", b"[]", "damaged"),
        ("canmt.json", b"\xff{", "damaged"),
        ("model.safetensors", b"cut", "damaged"),
        ("source.spm", b"cut", "damaged"),
        ("source.spm", b"", "damaged"),
        ("model.safetensors", b"", "damaged"),
    ],
)
def test_a_damaged_or_newer_model_gets_one_line(cli, toy_model, toy_files, tmp_path, name, content, message):
    shutil.copytree(toy_model, tmp_path / "model")
    (tmp_path / "model" / name).write_bytes(content)
    result = cli("translate", "--model", tmp_path / "model", toy_files / "test.en")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--model", "nowhere"], "no such folder"),
        (["--model", "."], "has no canmt.json"),
        (["--beam-size", "0"], "beam size"),
        (["--rerank", "0"], "from 1 to 256"),
        (["--backend", "onnx"], "unknown back end"),
        (["--device", "cuda:7"], "no GPU"),
    ],
)
def test_bad_options_get_one_line(cli, toy_model, toy_files, more, message):
    result = cli("translate", "--model", toy_model, toy_files / "test.en", *more)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_one_string_is_not_taken_for_a_list_of_letters(model):
    with pytest.raises(canmt.InputError, match="not one string"):
        model.translate("the dog")


def test_fast_keeps_the_translations_and_moves_their_quality_a_little(toy_model):
    exact, fast = (canmt.load(toy_model, fast=fast).translate(toy.SOURCES) for fast in (False, True))
    assert [each.translation for each in fast] == [each.translation for each in exact]
    assert 0 < max(abs(one.quality - other.quality) for one, other in zip(exact, fast, strict=True)) < 0.1


def test_ctranslate2_leaves_pytorch_its_threads(toy_model):
    usual = torch.get_num_threads()
    torch.set_num_threads(7)
    canmt.load(toy_model, backend="ctranslate2").translate(toy.SOURCES[:2])
    after = torch.get_num_threads()
    torch.set_num_threads(usual)
    assert after == 7
