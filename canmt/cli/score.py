"""`canmt score`"""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from canmt.cli import options
from canmt.cli.options import OutputFormat
from canmt.cli.output import MarkedText, print_rows
from canmt.errors import InputError
from canmt.progress import notice
from canmt.scoring.scorer import Score, Segment
from canmt.text.lines import STANDARD_INPUT, display_name, iter_aligned
from canmt.text.segments import log_probs_of, references_of

if TYPE_CHECKING:
    from canmt.scoring.stream import ScoreStream

_FLAG_MEANINGS = {
    "truncated": "too long for the model, which scored only the start",
    "copied": "untranslated copies of the source, which this score may rate too high",
    "needs_review": "below the calibrated threshold",
}


def score(
    scorer: Annotated[
        list[str], Option(metavar="A,B", help="Names from `canmt scorers`, each as NAME or NAME:KEY=VALUE.")
    ],
    translation: Annotated[
        Path | None,
        Option("--translation", "-t", help="Translations, one a line; by default standard input."),
    ] = None,
    source: Annotated[Path | None, Option("--source", "-s", help="Their sources.")] = None,
    reference: Annotated[
        list[Path] | None, Option("--reference", "-r", help="Their references; repeat for several.")
    ] = None,
    log_probs: Annotated[Path | None, Option(help="The system's token log-probabilities, for tp.")] = None,
    table: Annotated[
        Path | None,
        Option(help="Instead of those: TSV, CSV, JSONL or XLSX with source, translation, reference."),
    ] = None,
    lang: options.Lang = None,
    model: options.Model = None,
    backward_model: options.BackwardModel = None,
    corpus: Annotated[bool, Option("--corpus", help="Print only the corpus scores.")] = False,
    output_format: options.Format = OutputFormat.table,
    fast: options.Fast = False,
    cache: options.UseCache = True,
    device: options.Device = "auto",
    encoding: options.Encoding = "utf-8",
) -> None:
    """Score translations, by segment and as a corpus."""
    from canmt.processes import is_main_process, process_count
    from canmt.scoring.registry import create_scorers
    from canmt.scoring.stream import ScoreStream

    files = [path for path in (translation, source, *(reference or ()), log_probs) if path]
    if table and files:
        raise InputError("give either --table or separate files, not both")
    if not (table or translation) and sys.stdin.isatty():
        raise InputError("give the translations with -t FILE, with --table FILE, or on standard input")
    translation = translation or Path(STANDARD_INPUT)

    def read() -> Iterator[Segment]:
        if table:
            return _table_segments(table, encoding)
        return _file_segments(translation, source, reference or [], log_probs, encoding)

    # A pipe can be read only once; files are checked to their end before any model loads.
    rereadable = all(path.is_file() for path in ([table] if table else [translation, *files]))
    segments = read()
    first = [segment for segment in [next(segments, None)] if segment]
    if process_count() > 1 and not rereadable:
        raise InputError("several processes cannot share a pipe; give the input as files")
    context = options.scoring_context(lang, model, backward_model, fast, device)
    stream = ScoreStream(create_scorers(",".join(scorer), context), cache)
    results = stream.run(chain(first, segments), stream.check(read()) if rereadable else None)
    if corpus or not is_main_process():
        deque(results, maxlen=0)
    else:
        _print_segments(results, output_format)
    if is_main_process():
        _print_summary(stream, output_format, alone=corpus)


def _table_segments(path: Path, encoding: str) -> Iterator[Segment]:
    from canmt.text.columns import iter_segments
    from canmt.text.tables import read_table

    return iter_segments(read_table(path, encoding))


def _file_segments(
    translation: Path, source: Path | None, references: list[Path], log_probs: Path | None, encoding: str
) -> Iterator[Segment]:
    paths = [translation, *references, *(path for path in (source, log_probs) if path)]
    after_references = 1 + len(references)
    for number, row in enumerate(iter_aligned(paths, encoding), 1):
        yield Segment(
            row[0],
            row[after_references] if source else None,
            references_of(row[1:after_references]),
            log_probs_of(row[-1], f"{display_name(log_probs)}, line {number}") if log_probs else None,
        )


def _print_segments(results: Iterable[tuple[Segment, dict[str, Score]]], output_format: OutputFormat) -> None:
    if output_format == OutputFormat.jsonl:
        print_rows((_json_row(scores) for _, scores in results), output_format)
    else:
        in_table = output_format == OutputFormat.table
        print_rows(
            (_flat_row(number, *result, in_table) for number, result in enumerate(results, 1)), output_format
        )


def _json_row(scores: dict[str, Score]) -> dict[str, Any]:
    row: dict[str, Any] = {key: score.value for key, score in scores.items()}
    for key, score in scores.items():
        row |= {f"{key}.{name}": extra for name, extra in score.extras.items()}
        if score.truncated:
            row[f"{key}.truncated"] = True
    return row


def _flat_row(number: int, segment: Segment, scores: dict[str, Score], in_table: bool) -> dict[str, Any]:
    row: dict[str, Any] = {"segment": number} | {key: score.value for key, score in scores.items()}
    for key, score in scores.items():
        for name, extra in score.extras.items():
            if isinstance(extra, str) or name.startswith("rating"):
                row[f"{key}.{name}"] = extra
            elif name in ("lost", "wrong"):
                text = (segment.source or "") if name == "lost" else segment.translation
                words = " ".join(text[mark["start"] : mark["end"]] for mark in extra)
                row[f"{key}.{name}"] = MarkedText(text, extra) if in_table else words
    return row | {
        "flags": ", ".join(f"{key} {flag}" for key, score in scores.items() for flag in score.flags)
    }


def _print_summary(stream: "ScoreStream", output_format: OutputFormat, alone: bool) -> None:
    rows = [
        {
            "scorer": key,
            "score": stream.corpora[key].value(),
            "segments": stream.count,
            "truncated": stream.flag_counts[key]["truncated"],
            "signature": scorer.signature,
        }
        for key, scorer in stream.scorers.items()
    ]
    if alone:
        print_rows(rows, output_format)
    elif output_format == OutputFormat.table:
        print("\nCorpus scores")
        print_rows(rows, output_format)
    else:
        for row in rows:
            notice(
                f"{row['scorer']} = {row['score']:.4f} over {stream.count:,} segments ({row['signature']})"
            )
    for key, counts in stream.flag_counts.items():
        for flag, count in counts.items():
            notice(f"{key}: {count:,} of {stream.count:,} segments are {_FLAG_MEANINGS.get(flag, flag)}.")
