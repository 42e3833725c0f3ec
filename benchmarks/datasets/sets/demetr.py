"""DEMETR: sound translations into English from ten languages, each with one kind of damage."""

import json
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from canmt.benchmarks.datasets.files import Files
from canmt.benchmarks.datasets.records import ChallengeSet
from canmt.data.contrasts import as_contrasts
from canmt.data.dataset import Dataset, Origin
from canmt.data.languages import LanguagePair

_REPOSITORY = "marzenakrp/demetr"
_FOLDER = f"{_REPOSITORY}/dataset"
_ORIGIN = Origin("MIT", f"DEMETR (Karpinska et al. 2022) and its annotators; github.com/{_REPOSITORY}")
UNDAMAGED = "base_id35_reference"  # its changed text is the reference
_PAIRS = {
    "chinese_simple": "zh-en",
    "czech": "cs-en",
    "french": "fr-en",
    "german": "de-en",
    "hindi": "hi-en",
    "italian": "it-en",
    "japanese": "ja-en",
    "polish": "pl-en",
    "russian": "ru-en",
    "spanish": "es-en",
}


class Contrast(NamedTuple):
    """A sound translation and a damaged copy of it."""

    source: str
    sound: str
    damaged: str
    reference: str
    language: str
    segment: str


def kinds() -> list[str]:
    """Each starts with its severity: critical, major, minor or base."""
    return [PurePosixPath(name).stem for name in Files().under(_FOLDER)]


def severity_and_name(kind: str) -> tuple[str, str]:
    """The name in plain words."""
    severity, _, name = kind.split("_", 2)
    return severity, name.replace("_", " ")


def load(kind: str, files: Files | None = None) -> list[Contrast]:
    """Only the sentences to which this kind of damage applied."""
    texts = ("src_sent", "mt_sent", "pert_sent", "eng_sent")
    return [
        Contrast._make([*map(row.get, texts), _PAIRS[row["lang_tag"]], str(row["id"])])
        for row in json.loads((files or Files()).read(f"{_FOLDER}/{kind}.json"))
        if row["pert_check"]
    ]


def load_all(files: Files) -> Dataset:
    """Where the changed text is the reference, that is the good translation."""
    rows: list[dict[str, Any]] = []
    phenomena = []
    for kind in kinds():
        severity, name = severity_and_name(kind)
        for contrast in load(kind, files):
            phenomena.append("reference as translation" if kind == UNDAMAGED else name)
            rows += (
                {
                    "language": contrast.language,
                    "segment": contrast.segment,
                    "severity": severity,
                    "source": contrast.source,
                    "translation": text,
                    "references": (contrast.reference,),
                }
                for text in (contrast.sound, contrast.damaged)[:: -1 if kind == UNDAMAGED else 1]
            )
    pairs = {label: LanguagePair.parse(label) for label in _PAIRS.values()}
    return as_contrasts(Dataset.from_rows(rows, origin=_ORIGIN, pairs=pairs), phenomena)


CHALLENGES = [ChallengeSet("demetr", tuple(_PAIRS.values()), load_all)]
