import shutil
import subprocess
import sys

import pytest
import torch
import transformers

from canmt.benchmarks.speed.peers import comet_peer
from canmt.benchmarks.speed.standins import comet_standin
from canmt.data.segments import Segment
from canmt.errors import InputError
from canmt.neural.quiet import quiet
from canmt.scoring.registry import create_scorer
from canmt.scoring.scorer import Context
from tests.baselines.standins import (
    HEAD,
    SEGMENTS,
    TOO_LONG,
    assert_same_scores,
    scored,
    tiny_bert,
    tiny_xlmr,
)

KIWI = {"input_segments": ["mt", "src"], "layer_transformation": "sparsemax_patch"}
WITHOUT_REFERENCES = [segment._replace(references=()) for segment in SEGMENTS]


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders")
    return {
        "XLM-RoBERTa": tiny_xlmr(folder / "xlmr"),
        "XLM-RoBERTa-XL": tiny_xlmr(folder / "xl", transformers.XLMRobertaXLConfig),
        "BERT": tiny_bert(folder / "bert"),
    }


@pytest.fixture
def build(encoders, tmp_path):
    def build(kind="regression_metric", encoder_model="XLM-RoBERTa", **settings):
        head = {} if kind == "ranking_metric" else HEAD
        encoder = encoders[encoder_model]
        return comet_standin(
            tmp_path / "model", encoder, kind, encoder_model=encoder_model, **head, **settings
        )

    return build


def rewrite(folder, change):
    path = folder / "checkpoints" / "model.ckpt"
    contents = torch.load(path)
    change(contents)
    torch.save(contents, path)


@pytest.mark.parametrize(
    ("name", "kind", "settings"),
    [
        ("comet", "regression_metric", {}),
        ("comet", "regression_metric", {"layer_transformation": "sparsemax", "layer_norm": False}),
        ("comet", "regression_metric", {"layer": 1, "pool": "max"}),
        ("comet", "regression_metric", {"encoder_model": "BERT", "pool": "cls"}),
        ("comet", "ranking_metric", {}),
        ("comet", "unified_metric", {}),
        ("comet", "unified_metric", {"input_segments": ["mt", "ref"]}),
        ("comet", "xcomet_metric", {"encoder_model": "XLM-RoBERTa-XL", "word_layer": 2}),
        ("comet-qe", "referenceless_regression_metric", {}),
        ("comet-qe", "unified_metric", KIWI),
        ("comet-qe", "xcomet_metric", {"word_layer": 1}),
        ("cometkiwi", "unified_metric", KIWI),
        ("xcomet", "xcomet_metric", {"word_layer": 1}),
        ("xcomet:reference=false", "xcomet_metric", {"word_layer": 1}),
    ],
)
def test_agrees_with_the_package_and_flags_what_it_cuts(build, name, kind, settings):
    folder = build(kind, **settings)
    with quiet():
        expected = comet_peer(folder).score(SEGMENTS if name in ("comet", "xcomet") else WITHOUT_REFERENCES)
    result = scored(f"{name}:checkpoint={folder}")
    assert_same_scores(result.values, expected)
    assert [score.truncated for score in result.scores] == [*TOO_LONG[:-1], name in ("comet", "xcomet")]
    severities = {span.severity for score in result.scores for span in score.spans}
    assert bool(severities) == (kind == "xcomet_metric")
    assert severities <= {"minor", "major", "critical"}


def test_a_name_refuses_another_kind_of_checkpoint(build):
    folder = build()
    for name, message in {"xcomet": "no XCOMET model", "cometkiwi": "needs a reference"}.items():
        with pytest.raises(InputError, match=message):
            scored(f"{name}:checkpoint={folder}")


def test_the_flag_starts_where_the_text_stops_being_read(build):
    segments = [Segment("the " * count, "Ja.", ("Yes.",)) for count in (507, 508, 509)]
    scores = scored(f"comet:checkpoint={build()}", segments).scores
    assert [score.truncated for score in scores] == [False, False, True]
    assert scores[0].value != scores[1].value == pytest.approx(scores[2].value, abs=1e-6)


def test_texts_that_fit_apart_but_not_together_are_flagged(build):
    segments = [Segment("the " * 300, "the " * count) for count in (208, 209)]
    scores = scored(f"comet-qe:checkpoint={build('unified_metric', **KIWI)}", segments).scores
    assert [score.truncated for score in scores] == [False, True]


def test_several_references_give_their_mean(build):
    references = [
        ("The ferry sails.",),
        ("A boat goes at noon.",),
        ("The ferry sails.", "A boat goes at noon."),
    ]
    segments = [SEGMENTS[0]._replace(references=given) for given in references]
    first, second, both = scored(f"comet:checkpoint={build()}", segments).values
    assert first != second
    assert both == pytest.approx((first + second) / 2, abs=1e-6)


def test_the_checkpoint_decides_which_inputs_are_needed(build):
    folder = build("unified_metric", **KIWI)
    assert create_scorer(f"comet:checkpoint={folder}", Context()).info.needs == ("source",)
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="needs a reference"):
        create_scorer(f"comet-qe:checkpoint={build()}", Context())


def test_a_checkpoint_can_be_named_by_its_file(build):
    folder = build()
    expected = scored(f"comet:checkpoint={folder}").values
    path = (folder / "checkpoints" / "model.ckpt").rename(folder / "checkpoints" / "epoch=1-step=[90].ckpt")
    assert scored(f"comet:checkpoint={path}").values == expected


def test_other_weights_under_the_same_name_get_another_signature(build):
    folder = build()
    before = create_scorer(f"comet:checkpoint={folder}", Context()).signature
    rewrite(folder, lambda contents: contents["state_dict"]["estimator.ff.0.bias"].add_(1))
    assert create_scorer(f"comet:checkpoint={folder}", Context()).signature != before


def test_a_checkpoint_without_weights_is_refused(build):
    folder = build()
    rewrite(folder, lambda contents: contents["state_dict"].pop("estimator.ff.0.weight"))
    with pytest.raises(InputError, match=r"lacks 1 of the model's weights, such as estimator\.ff\.0"):
        scored(f"comet:checkpoint={folder}")


def test_code_in_a_checkpoint_is_not_run(build, tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    folder = build()
    expected, path = scored(f"comet:checkpoint={folder}").values, folder / "checkpoints" / "model.ckpt"
    contents = torch.load(path)
    torch.save(contents | {"callbacks": MakesAFile()}, tmp_path / "new")
    (tmp_path / "new").replace(path)
    assert scored(f"comet:checkpoint={folder}").values == expected
    torch.save(contents | {"state_dict": MakesAFile()}, tmp_path / "new")
    (tmp_path / "new").replace(path)
    with pytest.raises(InputError, match="not a COMET checkpoint"):
        scored(f"comet:checkpoint={folder}")
    assert not (tmp_path / "ran").exists()


def test_the_classes_that_older_lightning_pickled_are_harmless(build):
    from pytorch_lightning.callbacks import ModelCheckpoint
    from pytorch_lightning.utilities import AttributeDict

    def make_old(contents):
        contents["hyper_parameters"] = AttributeDict(contents["hyper_parameters"], retired_option=1)
        contents["callbacks"] = {ModelCheckpoint: {"best_model_score": torch.tensor(0.5)}}

    folder = build()
    expected = scored(f"comet:checkpoint={folder}").values
    rewrite(folder, make_old)
    assert scored(f"comet:checkpoint={folder}").values == expected


@pytest.mark.parametrize(
    ("file", "contents", "message"),
    [
        ("checkpoints/model.ckpt", b"version https://git-lfs", "is damaged"),
        ("checkpoints/model.ckpt", b"", "is damaged"),
        ("hparams.yaml", b"class_identifier: other", "must give a class_identifier"),
        ("hparams.yaml", b"a: [", "not valid YAML"),
    ],
)
def test_a_damaged_file_is_named(build, file, contents, message):
    folder = build()
    (folder / file).write_bytes(contents)
    with pytest.raises(InputError, match=message):
        scored(f"comet:checkpoint={folder}")


def test_a_fresh_process_prints_nothing_and_keeps_its_logging(build):
    program = """
import logging, sys
from canmt.scoring.registry import create_scorer
from canmt.scoring.runner import run_scorer
from canmt.data.segments import Segment
from canmt.scoring.scorer import Context
run_scorer(create_scorer(sys.argv[1], Context()), [Segment("the " * 600, "b", ("c",))], cache=False)
assert not logging.root.handlers and logging.root.isEnabledFor(logging.WARNING)
"""
    run = subprocess.run([sys.executable, "-c", program, f"comet:checkpoint={build()}"], capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
