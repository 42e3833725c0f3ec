"""Language pairs, reduced to the two-letter codes that tokenisers and models are chosen by."""

import re
from functools import lru_cache
from typing import NamedTuple

from canmt.errors import InputError

# A language, then perhaps a script and a region: en, eng, en-US, pt_BR, zho_Hans, zh-Hant-TW.
_TAG = r"([A-Za-z]{2,3})(?:[-_][A-Za-z]{4})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?"
_CANONICAL_TAG = r"([a-z]{2,3})(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Z]{2}|\d{3}))?"
_SINGLE_WITH_REGION = re.compile(_CANONICAL_TAG)
# Letter case tells en-US-de from en-de-AT, so the reading that respects it comes first.
_PAIRS = [re.compile(f"{tag}[-_:>2]{tag}") for tag in (_CANONICAL_TAG, _TAG)]


class LanguagePair(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"

    def reversed(self) -> "LanguagePair":
        return LanguagePair(self.target, self.source)

    @classmethod
    def parse(cls, text: "str | LanguagePair") -> "LanguagePair":
        """Reads `en-de`, `EN-DE`, `en-US-de`, `en_US-zh_CN` or `eng-deu`."""
        if isinstance(text, LanguagePair):
            return text
        text = text.strip()
        for pattern in _PAIRS:
            match = pattern.fullmatch(text)
            one_language = _SINGLE_WITH_REGION.fullmatch(text) and text[-2:].isupper()
            if match and not one_language:
                return cls(*map(short_code, match.groups()))
        raise InputError(f"'{text}' is not a language pair; write source and target, like en-de")


@lru_cache(1024)
def language_of(tag: str) -> str:
    """`pt` for `pt-BR`, `pt_BR` and `por`."""
    return short_code(re.split(r"[-_@.]", tag.strip())[0])


def short_code(code: str) -> str:
    """`de` for `deu`, `zh` for `cmn`; a code that has no shorter form stays as it is."""
    code = code.lower()
    if not re.fullmatch("[a-z]{3}", code):
        return code
    from langcodes import standardize_tag

    return standardize_tag(code, macro=True)
