"""The paper's own protocol on the package's sample: the starter model's rated translations."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from canmt import score, starter
from canmt.benchmarks.runs.evaluate.live import add_scorers
from canmt.benchmarks.views.main_table import BleuRow
from canmt.data.dataset import Dataset, Gold, Origin
from canmt.data.languages import LanguagePair
from canmt.data.reader import read_dataset
from canmt.data.reading import Reading
from canmt.scoring.registry import scorer_class, split_spec
from canmt.scoring.scorer import Context

FILE = Path(__file__).with_name("sample.tsv")
NAME = f"sample/{starter.LANG}"
_GOLD = Gold(name="the 1-5 rating", kind="model-labelled", scale=(1, 5))
_CREDIT = "Sentences, references and ratings by a language model, for canmt; no person has checked them"
_STARTER: dict[str, Any] = {"model": "the starter model", "training_domain": "everyday and wikipedia"}


def read_rated(path: Path, lang: str) -> Dataset:
    """A table with model-labelled ratings."""
    return read_dataset(path, Reading("model_labelled_rating", LanguagePair.parse(lang))).replace(gold=_GOLD)


def sample_data() -> Dataset:
    """The translations are stored, since search can end differently on another machine."""
    data = read_rated(FILE, str(starter.LANG))
    del data.columns["segment"]  # each source occurs once; resampling goes by its text
    origin = Origin("Apache-2.0", _CREDIT, data.origin.hashes)
    return data.replace(name=NAME, protocol="own", origin=origin)


def sample_table(specs: Sequence[str], context: Context) -> Dataset:
    """The sample with these scorers' columns."""
    table = sample_data()
    context = replace(context, model=str(starter.FOLDER))
    for spec in specs:
        known = _STARTER if scorer_class(split_spec(spec)[0]).info.glass_box else {}
        add_scorers(table, {spec: spec}, context, show_progress=True, **known)
    return table


def sample_bleu() -> BleuRow:
    """The starter model's BLEU on the sample."""
    rows, lang = sample_data(), str(starter.LANG)
    result = score("bleu", rows["translation"], references=rows["references"], lang=lang)["bleu"]
    return BleuRow(
        system="CANMT, the starter model",
        lang=lang,
        test_set="sample",
        bleu=result.corpus,
        signature=result.signature,
    )
