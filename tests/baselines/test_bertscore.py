import shutil

import bert_score.utils
import pytest
import transformers

from canmt.baselines.bertscore import BertScore
from canmt.benchmarks.speed.peers import bertscore_peer
from canmt.data.languages import LanguagePair
from canmt.data.segments import Segment
from canmt.errors import InputError, UnavailableError
from canmt.neural.hub import model_folder
from canmt.scoring.scorer import Context
from tests.baselines.standins import (
    SEGMENTS,
    TOO_LONG,
    assert_same_scores,
    scored,
    scrambled,
    tiny_bert,
    tiny_xlmr,
)

SEVERAL = Segment("The ferry leaves.", references=("A boat goes at noon.", "The ferry sails.", "Hello"))


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("bertscore") / "bert")


def test_pretrained_roberta_agrees_with_the_package(unavailable):
    try:
        folder = model_folder("FacebookAI/roberta-base")
    except UnavailableError as error:
        unavailable(str(error))
    segments = [*SEGMENTS[:6], SEVERAL]
    result = scored("bertscore:checkpoint=FacebookAI/roberta-base", segments)
    assert "|layer:10|checkpoint:FacebookAI/roberta-base|" in result.signature
    assert_same_scores(result.values, bertscore_peer(folder, 10).score(segments))


@pytest.mark.parametrize("layer", [1, 2])
@pytest.mark.parametrize("build", [tiny_bert, tiny_xlmr])
def test_agrees_with_the_package_and_flags_what_it_cuts(tmp_path, build, layer):
    folder = build(tmp_path / "model")
    result = scored(f"bertscore:checkpoint={folder}:layer={layer}", [*SEGMENTS, SEVERAL])
    assert_same_scores(result.values, bertscore_peer(folder, layer).score([*SEGMENTS, SEVERAL]))
    assert [score.truncated for score in result.scores] == [*TOO_LONG, False]


@pytest.mark.parametrize("kind", ["deberta", "deberta-v2", "distilbert", "albert", "bart", "t5"])
def test_other_architectures_agree_with_the_package(bert, tmp_path, kind):
    folder = shutil.copytree(bert, tmp_path / kind)
    shape = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 1300}
    relative = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]} if "deberta" in kind else {}
    config = transformers.AutoConfig.for_model(kind, **shape, **relative)
    scrambled(transformers.AutoModel.from_config(config)).save_pretrained(folder)
    result = scored(f"bertscore:checkpoint={folder}:layer=1", SEGMENTS[:6])
    assert_same_scores(result.values, bertscore_peer(folder, 1).score(SEGMENTS[:6]))


def test_text_without_tokens_scores_zero_in_silence(bert, capfd):
    pairs = [("", "text"), ("text", " "), ("\u200b", "text"), ("", ""), ("[SEP]", "text")]
    segments = [Segment(translation, references=(reference,)) for translation, reference in pairs]
    spec = f"bertscore:checkpoint={bert}:layer=2"
    assert scored(spec, segments).values == [0.0] * 5
    assert scored(spec, segments[3:4]).values == [0.0]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("pair", ["de-en", "de-en-US", "deu-eng", "en-de", "en-zh", "en-tr"])
def test_the_target_language_picks_the_model_and_layer_that_the_package_picks(monkeypatch, tmp_path, pair):
    monkeypatch.setattr("canmt.scoring.learned.model_folder", lambda name, files: tmp_path)
    monkeypatch.setattr("canmt.scoring.learned.model_files", lambda folder, files: [])
    lang = LanguagePair.parse(pair)
    fields = BertScore("bertscore", Context(lang)).signature_fields()
    expected = bert_score.utils.lang2model[lang.target]
    assert fields["checkpoint"].endswith(expected)
    assert fields["layer"] == bert_score.utils.model2layers[expected]


@pytest.mark.parametrize(
    ("settings", "message"),
    [("", "give --lang"), (":checkpoint={}", "add :layer=N"), (":checkpoint={}:layer=3", "layers 1 to 2")],
)
def test_what_cannot_be_guessed_is_asked_for(bert, settings, message):
    with pytest.raises(InputError, match=message):
        scored("bertscore" + settings.format(bert))


def test_damaged_weights_are_reported_in_a_line(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"half a file")
    with pytest.raises(InputError, match="bertscore cannot load"):
        scored(f"bertscore:checkpoint={folder}:layer=1")
