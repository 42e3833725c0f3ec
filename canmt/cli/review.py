"""`canmt review`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from canmt.cli import options
from canmt.cli.output import print_rows
from canmt.errors import InputError
from canmt.progress import notice

if TYPE_CHECKING:
    from canmt.review.units import Unit


def review(
    file: Annotated[Path, Argument(help="Plain text, a table, XLIFF 1.2 or gettext PO.")],
    out: Annotated[Path, Option(metavar="FILE", help="The new file, in the same format.")],
    lang: options.Lang = None,
    model: options.OwnModel = None,
    memory: Annotated[
        list[Path] | None, Option(metavar="FILE.tmx", help="A translation memory. Repeatable.")
    ] = None,
    budget: Annotated[
        str | None, Option(metavar="N%", help="Flag this share; by default 20%, or the calibrated threshold.")
    ] = None,
    threshold: Annotated[float | None, Option(help="Instead, flag what scores worse than this.")] = None,
    scorer: Annotated[
        str | None, Option(metavar="NAME", help="By default the calibrated one, or canmt-plus:light=true.")
    ] = None,
    min_match: Annotated[str, Option(metavar="N%", help="The least similarity of a fuzzy match.")] = "70%",
    translation: Annotated[
        Path | None, Option("--translation", "-t", help="For plain text: the translations that exist.")
    ] = None,
    mark_existing: Annotated[
        bool, Option("--mark-existing", help="In PO, also make doubtful translated entries fuzzy.")
    ] = False,
    queue: Annotated[
        Path | None, Option(metavar="FILE.html", help="The queue; by default beside --out.")
    ] = None,
    output_format: options.Format = options.OutputFormat.table,
    encoding: options.Encoding = "utf-8",
    fast: options.Fast = False,
    device: options.Device = "auto",
    cache: options.UseCache = True,
) -> None:
    """Translate and score a file, and flag what a person must check."""
    from canmt.review.formats import open_document
    from canmt.review.queue import write_queue
    from canmt.review.run import Review, language_pair
    from canmt.scoring.scorer import Context

    share = None if budget is None else options.share("--budget", budget)
    if (least_match := options.share("--min-match", min_match)) < 0.5:
        raise InputError("--min-match must be 50% or more")
    document = open_document(file, out, translation, encoding, mark_existing)
    queue = queue or out.with_name(f"{out.name}.html")
    outputs = [out, *document.other_outputs(out), queue]
    _check_outputs(outputs, [file, *filter(None, [translation]), *(memory or ())])
    pair = language_pair(options.language_pair(lang), document, model)
    document.set_language(pair)
    job = Review.of(Context(pair, model, None, fast, device), scorer, share, threshold, cache)
    if memory:
        from canmt.review.memory import Memory
        from canmt.review.tmx import read_tmx

        entries = [
            entry for path in memory for entry in read_tmx(path, pair, f"{lang} {document.languages[1]}")
        ]
        Memory(entries, least_match).fill(document.units)
    flagged = job.run(document.units)
    document.write(out)
    summary = job.summary(document.units, flagged)
    write_queue(queue, out.name, summary, flagged, pair)
    print_rows(_by_origin(document.units), output_format)
    notice(f"{summary} Wrote {', '.join(map(str, outputs))}.")


def _check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    from canmt.storage import check_writable
    from canmt.text.tables import split_sheet

    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("--queue must be a file of its own")
    for path in outputs:
        given = (Path(split_sheet(str(each))[0]) for each in inputs)
        if path.exists() and any(each.exists() and path.samefile(each) for each in given):
            raise InputError(f"{path} is an input, which is never changed; choose another --out")
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file")
        check_writable(path.parent)


def _by_origin(units: Sequence["Unit"]) -> list[dict[str, Any]]:
    from canmt.review.units import Origin

    flags: dict[str, list[bool]] = {origin: [] for origin in Origin}
    for unit in units:
        flags[unit.origin].append(bool(unit.reasons))
    return [
        {"origin": str(name), "units": len(own), "needs_review": sum(own)}
        for name, own in flags.items()
        if own
    ]
