"""`canmt reproduce`"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from canmt.benchmarks.cli.table_options import Force, Format, RankBy, ResultFormat, print_results
from canmt.cli.options import Device, Fast
from canmt.data.languages import LanguagePair
from canmt.progress import notice
from canmt.scoring.scorer import Context


def reproduce(
    profile: Annotated[
        str,
        Option(
            help="sample, published, quick, multi30k, t5-small or full; or a suite file, ending in .toml."
        ),
    ] = "quick",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run folder; by default runs/PROFILE.")
    ] = None,
    force: Force = False,
    pairs: Annotated[str, Option(metavar="A,B", help="Only these language pairs, like zh-en,ro-en.")] = "",
    max_steps: Annotated[int | None, Option(min=1, help="Train each model for this many steps.")] = None,
    max_rows: Annotated[
        int | None, Option(min=20, help="Score at most this many rows of a set live.")
    ] = None,
    ratings: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A `canmt rate export` of the translations in DIR/to-rate. Repeatable."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Exit with status 1 if a data set or scorer is missing.")
    ] = False,
    rank_by: RankBy = None,
    output_format: Format = ResultFormat.table,
    fast: Fast = False,
    device: Device = "auto",
) -> None:
    """Reproduce the paper's tables on public human ratings.

    Trains the profile's models, runs its scorers and writes the report. A second run reuses finished stages.
    """
    from canmt.benchmarks.runs.reproduce.suite import Limits, load_suite

    chosen = tuple(str(LanguagePair.parse(pair)) for pair in pairs.split(",") if pair.strip())
    limits = Limits(chosen, max_steps, max_rows)
    suite = load_suite(profile, limits)
    out = out or Path("runs", suite.name)
    given = {
        "profile": Path(profile).name,
        "pairs": ",".join(chosen),
        "max-steps": max_steps,
        "max-rows": max_rows,
        "rank-by": rank_by,
    }
    command = [
        "canmt reproduce",
        *(f"--{key} {value}" for key, value in given.items() if value),
        *(f"--ratings {path.name}" for path in ratings or ()),
    ]
    if fast:
        command.append("--fast")

    from canmt.benchmarks.runs.reproduce.run import Reproduction

    context = Context(fast=fast, device=device)
    results = Reproduction(suite, limits, out, context, ratings or ()).run(
        " ".join(command), force, rank_by or ""
    )
    print_results(results, output_format)
    notice(f"Wrote {out / 'report.pdf'}, {out / 'report.html'} and {out / 'correlations.tsv'}.")
    for reason in dict.fromkeys(results.missing.values()):
        names = [name for name, own in results.missing.items() if own == reason]
        notice(f"Missing: {', '.join(names)}: {reason}")
    if strict and results.missing:
        raise Exit(1)
