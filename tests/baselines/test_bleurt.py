import statistics

import pytest
from bleurt_pytorch import BleurtConfig, BleurtForSequenceClassification
from bleurt_pytorch.bleurt.tokenization_bleurt_sp import BleurtSPTokenizer

from canmt.benchmarks.speed.peers import bleurt_peer
from canmt.benchmarks.speed.standins import bleurt_standin
from canmt.data.segments import Segment
from canmt.errors import InputError
from canmt.neural.devices import has_bfloat16, has_onednn, pick_device
from tests.baselines.standins import (
    SEGMENTS,
    SHAPE,
    TOO_LONG,
    assert_same_scores,
    scored,
    scrambled,
    sentencepiece_model,
    tiny_bert,
)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("bleurt") / "bert")


@pytest.fixture(scope="module")
def bert_style(bert):
    return bleurt_standin(bert.with_name("bert-style"), bert)


@pytest.fixture(scope="module")
def bleurt20_style(tmp_path_factory):
    """SentencePiece, and embeddings narrower than the layers."""
    folder = tmp_path_factory.mktemp("bleurt20-style")
    pieces = sentencepiece_model(
        pad_id=0, pad_piece="[PAD]", unk_id=3, unk_piece="[UNK]", bos_piece="[CLS]", eos_piece="[SEP]"
    )
    (folder / "spm.model").write_bytes(pieces)
    tokenizer = BleurtSPTokenizer(str(folder / "spm.model"))
    tokenizer.save_pretrained(folder)
    config = BleurtConfig(vocab_size=len(tokenizer), embedding_size=16, **SHAPE)
    scrambled(BleurtForSequenceClassification(config)).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("style", ["bert_style", "bleurt20_style"])
def test_agrees_with_the_package_and_flags_what_it_cuts(request, style):
    folder = request.getfixturevalue(style)
    result = scored(f"bleurt:checkpoint={folder}")
    assert_same_scores(result.values, bleurt_peer(folder).score(SEGMENTS))
    assert [score.truncated for score in result.scores] == TOO_LONG


def test_the_limit_is_on_both_texts_together(bert_style):
    segments = [Segment("the " * 300, references=("the " * count,)) for count in (209, 210)]
    result = scored(f"bleurt:checkpoint={bert_style}", segments)
    assert [score.truncated for score in result.scores] == [False, True]


def test_the_best_reference_counts(bert_style):
    references = [
        ("The ferry sails.",),
        ("A boat goes at noon.",),
        ("The ferry sails.", "A boat goes at noon."),
    ]
    segments = [SEGMENTS[0]._replace(references=given) for given in references]
    first, second, both = scored(f"bleurt:checkpoint={bert_style}", segments).values
    assert first != second
    assert both == pytest.approx(max(first, second), abs=1e-6)


def test_an_encoder_without_a_head_is_refused(bert):
    with pytest.raises(InputError, match="of the model's weights"):
        scored(f"bleurt:checkpoint={bert}")


def test_fast_shows_in_the_signature_exactly_when_it_changes_the_scores(bert_style):
    exact, fast = (scored(f"bleurt:checkpoint={bert_style}", fast=fast) for fast in (False, True))
    lowered = has_bfloat16(pick_device("cpu")) or has_onednn(pick_device("cpu"))
    assert ("precision:float32" not in fast.signature) == (fast.values != exact.values) == lowered
    assert statistics.correlation(fast.values, exact.values) > 0.998


def test_a_misspelt_preset_is_refused():
    with pytest.raises(InputError, match="did you mean 'paper'"):
        scored("bleurt:preset=papr")
