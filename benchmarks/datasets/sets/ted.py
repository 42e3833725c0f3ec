"""TED talks from WMT21, with MQM ratings."""

import re

from benchmarks.datasets.catalogue import RatedFamily
from benchmarks.datasets.files import Files
from benchmarks.datasets.records import MQM, Origin, RatedRow, RatedSet
from canmt.languages import LanguagePair

_REPOSITORY = "google/wmt-mqm-human-evaluation"
_ORIGIN = Origin("Apache-2.0", f"Google (Freitag et al. 2021) and its MQM raters; github.com/{_REPOSITORY}")
_REFERENCE = {"zh-en": "refB", "en-de": "ref"}  # the first zh-en reference was rated below the systems
_SPAN_TAG = re.compile("</?v>")


def load(files: Files, lang: LanguagePair, split: str) -> RatedSet:
    pair = "".join(lang)
    stem = f"{_REPOSITORY}/ted/{pair}/mqm_ted_{pair}"
    texts = {}
    for line in files.lines(f"{stem}.tsv")[1:]:
        system, _, _, segment_id, _, source, target, *_ = _SPAN_TAG.sub("", line).split("\t")
        texts[system, segment_id] = source, target
    rows = []
    for line in files.lines(f"{stem}.avg_seg_scores.tsv")[1:]:
        system, score, segment_id = line.split()
        if score != "None" and not system.startswith("ref-"):
            source, reference = texts[_REFERENCE[str(lang)], segment_id]
            translation = texts[system, segment_id][1]
            rows.append(RatedRow(source, translation, (reference,), segment_id, system, "ted", float(score)))
    return RatedSet(MQM, _ORIGIN, rows)


RATED = [RatedFamily("ted", tuple(_REFERENCE), load)]
