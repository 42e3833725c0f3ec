"""The sound and the faulty translations on which `canmt review` is measured. All samples are seeded."""

from collections import defaultdict
from itertools import cycle, islice, pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

from canmt.benchmarks.datasets import demetr, load_parallel, load_rated
from canmt.benchmarks.estimator.planted import KINDS, Material, names_in

SOUND = "sound"
# canmt-qe was trained on none of these. The two halves of 2017 have different documents.
DEV = {"en-de": "2013", "en-fr": "2013", "zh-en": "2017"}
TEST = {"en-de": "2014", "en-fr": "2014", "zh-en": "2017"}
_THIRD_LANGUAGE = {"en-de": "en-fr", "en-fr": "en-de"}
_LOCALES = Path("/usr/share/locale")


class Row(NamedTuple):
    source: str
    translation: str
    kind: str  # of its error, or `sound`


def news_rows(lang: str, is_dev: bool, count: int, damaged_share: float) -> list[Row]:
    """Human translations, of which that share have an error; each kind equally often."""
    year, random = (DEV if is_dev else TEST)[lang], Random(1)
    pairs = list(load_parallel(f"newstest/{year}", lang))
    if DEV[lang] == TEST[lang]:
        pairs = pairs[: len(pairs) // 2] if is_dev else pairs[len(pairs) // 2 :]
    third = _THIRD_LANGUAGE.get(lang)
    material = Material(
        lang[-2:],
        [name[0] for pair in pairs for name in names_in(*pair)],
        dict(load_parallel(f"newstest/{year}", third)) if third else {},
        [text for _, text in load_parallel("newstest/2013", "en-fr")],
    )
    random.shuffle(pairs)
    damaged = round(count * damaged_share)
    rows, spare = [Row(*pair, SOUND) for pair in pairs[: count - damaged]], pairs[count - damaged :]
    for kind in islice(cycle(KINDS), damaged):
        tried = ((at, KINDS[kind](*pair, material, random)) for at, pair in enumerate(spare))
        place, text = next((at, text) for at, text in tried if text)
        rows.append(Row(spare.pop(place)[0], text, kind))
    return rows


def catalogue_rows(program: str, language: str) -> list[Row]:
    """The translations that a program installed on this system, shuffled."""
    from translate.storage.mo import mofile

    entries = mofile.parsefile(str(_LOCALES / language / "LC_MESSAGES" / f"{program}.mo")).units
    rows = [Row(str(each.source), str(each.target), SOUND) for each in entries if str(each.source)]
    return Random(1).sample(rows, len(rows))


def with_unrelated(rows: list[Row]) -> list[Row]:
    """A third of the rows come again, with another's translation."""
    return rows + [Row(one.source, other.translation, "unrelated") for one, other in pairwise(rows[::3])]


def demetr_rows(count: int) -> dict[str, list[Row]]:
    """By language pair. Half are sound, and half have a critical error, of each kind equally often."""
    random = Random(1)
    kinds = [kind for kind in demetr.kinds() if kind.startswith("critical")]
    rows: dict[str, list[Row]] = defaultdict(list)
    for each in random.sample(demetr.load(demetr.UNDAMAGED), count // 2):
        rows[each.language].append(Row(each.source, each.sound, SOUND))
    for kind in kinds:
        _, name = demetr.severity_and_name(kind)
        for each in random.sample(demetr.load(kind), count // 2 // len(kinds)):
            rows[each.language].append(Row(each.source, each.damaged, name))
    return rows


def wmt24_rows(lang: str, count: int) -> list[Row]:
    """Half of the paragraphs have an error that a rater called major, and half have no such error."""
    data = load_rated(f"wmt24/{lang}")
    rows = [
        Row(source, text, "major" if any(span.severity == "major" for span in spans) else SOUND)
        for source, text, spans in zip(data["source"], data["translation"], data["spans"], strict=True)
    ]
    halves = ([row for row in rows if row.kind == kind] for kind in ("major", SOUND))
    return [row for half in halves for row in Random(1).sample(half, count // 2)]
