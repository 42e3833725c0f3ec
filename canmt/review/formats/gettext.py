"""gettext PO files, through the Translate Toolkit."""

import re
from pathlib import Path
from typing import Any

from translate.lang import factory
from translate.storage.pypo import pofile

from canmt.errors import InputError
from canmt.languages import LanguagePair
from canmt.review.units import ALREADY_MARKED, Document, Message, Origin, Unit, whole_file
from canmt.storage import atomic_file

_OWN_COMMENTS = ("# canmt: ", "# (review) canmt: ")
_MOST_PLURAL_FORMS = 6


class PoDocument(Document):
    """Programs do not show a fuzzy entry, so a translated one becomes fuzzy only on request."""

    def __init__(self, path: Path, mark_existing: bool) -> None:
        content, self._mark_existing = whole_file(path), mark_existing
        try:
            self._file = pofile(content)
        except (ValueError, LookupError) as error:
            raise InputError(f"{path} {_fault(content, error)}") from None
        self._entries = [
            entry for entry in self._file.units if entry.istranslatable() and entry.source.strip()
        ]
        self.languages = "", self._file.parseheader().get("Language", "")
        self.units = list(map(self._unit, self._entries))

    def set_language(self, lang: LanguagePair) -> None:
        """A template has neither a language nor plural forms."""
        if not self.languages[1]:
            self._file.settargetlanguage(lang.target)
            self._file.header().markfuzzy(False)  # or its charset would not be compiled
        if plurals := [unit for unit in self.units if unit.plural]:
            if not self._file.getheaderplural()[0]:
                rules = factory.getlanguage(lang.target)
                self._file.updateheaderplural(
                    rules.nplurals or 2, rules.pluralequation if rules.nplurals else "(n != 1)"
                )
            forms = min(
                int(re.sub(r"\D.*", "", self._file.getheaderplural()[0].strip()) or 2), _MOST_PLURAL_FORMS
            )
            for unit in plurals:
                _fit_plural_forms(unit, forms)

    def _unit(self, entry: Any) -> Unit:
        sources, targets = (
            list(map(str, getattr(text, "strings", [text]))) for text in (entry.source, entry.target)
        )
        if entry.hasplural():
            targets += [""] * (2 - len(targets))
            sources += sources[-1:] * (len(targets) - 2)
        messages = [Message(*pair) for pair in zip(sources, targets, strict=False)]
        if entry.isfuzzy() and any(targets):
            messages[0].reasons.append(ALREADY_MARKED)
        label = next(iter(entry.getlocations()), "") or entry.getcontext()
        return Unit(label, messages, entry.getcontext(), plural=entry.hasplural())

    def write(self, path: Path) -> None:
        for entry, unit in zip(self._entries, self.units, strict=True):
            if filled := any(message.origin != Origin.existing for message in unit.messages):
                targets = [message.target for message in unit.messages]
                entry.target = targets if unit.plural else targets[0]
            entry.othercomments = [line for line in entry.othercomments if not line.startswith(_OWN_COMMENTS)]
            entry.addnote(f"canmt: {unit.note()}")
            if unit.reasons:
                entry.markreviewneeded(explanation=f"canmt: {'; '.join(unit.reasons)}")
            if filled or (unit.reasons and self._mark_existing):
                entry.markfuzzy(bool(unit.reasons))
        if "CHARSET" in self._file.parseheader().get("Content-Type", "CHARSET"):
            self._file.updateheader(add=True, Content_Type="text/plain; charset=UTF-8")
        with atomic_file(path) as partial, partial.open("wb") as file:
            self._file.serialize(file)


def _fit_plural_forms(unit: Unit, forms: int) -> None:
    singular, plural = unit.messages[0], unit.messages[-1]
    if forms == 1 and not plural.target:
        singular.source = plural.source
        del unit.messages[1:]
    while len(unit.messages) > forms and not unit.messages[-1].target:
        unit.messages.pop()
    unit.messages += [Message(plural.source) for _ in range(forms - len(unit.messages))]
    if forms > 2 and not all(message.target for message in unit.messages):
        singular.reasons.append(f"the source has two plural forms, and this language {forms}")


def _fault(content: bytes, error: BaseException) -> str:
    cause = error if isinstance(error, UnicodeDecodeError) else error.__cause__
    if isinstance(cause, UnicodeDecodeError):
        line = content.count(b"\n", 0, max(content.find(cause.object), 0) + cause.start) + 1
        return (
            f"is not {cause.encoding} text at line {line}; save it so, or correct the charset in its header"
        )
    return f"is not a readable PO file: {' '.join(str(error).split())[:200]}"
