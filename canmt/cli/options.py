"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer

from canmt.languages import LanguagePair
from canmt.scoring.scorer import Context


class OutputFormat(StrEnum):
    table = "table"
    tsv = "tsv"
    jsonl = "jsonl"


Format = Annotated[OutputFormat, typer.Option("--format", case_sensitive=False, help="How to print results.")]
Lang = Annotated[str | None, typer.Option("--lang", metavar="SRC-TGT", help="The language pair, like en-de.")]
Model = Annotated[
    str | None,
    typer.Option("--model", metavar="MODEL", help="The translation model: a folder, or a Hugging Face id."),
]
BackwardModel = Annotated[
    str | None,
    typer.Option("--backward-model", metavar="MODEL", help="The target-to-source model, for round trips."),
]
Fast = Annotated[bool, typer.Option("--fast", help="Lower precision: faster, with a small drift in scores.")]
Device = Annotated[str, typer.Option("--device", help="auto, cpu, cuda or cuda:N.")]
UseCache = Annotated[bool, typer.Option("--cache/--no-cache", help="Reuse and keep scores on disk.")]
Encoding = Annotated[
    str, typer.Option("--encoding", help="The encoding of input files that have no byte-order mark.")
]


def scoring_context(
    lang: str | None, model: str | None, backward_model: str | None, fast: bool, device: str
) -> Context:
    return Context(LanguagePair.parse(lang) if lang else None, model, backward_model, fast, device)
