"""`canmt scorers`"""

from typing import Annotated

from typer import Argument

from canmt.cli.options import Format, OutputFormat
from canmt.cli.output import print_rows


def scorers(
    name: Annotated[str | None, Argument(help="Describe this scorer in full, with its settings.")] = None,
    output_format: Format = OutputFormat.table,
) -> None:
    """List the scorers: their inputs, direction, range, licence, and whether each is ready to run."""
    from canmt.scoring.registry import describe_scorer, scorer_names

    rows = [describe_scorer(each) for each in ([name.lower()] if name else scorer_names())]
    if output_format == OutputFormat.jsonl:
        print_rows(rows, output_format)
        return
    for row in rows:
        low, high = row["range"]
        row["range"] = f"{'-inf' if low is None else low} to {'inf' if high is None else high}"
        row["inputs"] = ", ".join(row["inputs"])
        row["settings"] = ", ".join(f"{key}={value}" for key, value in row["settings"].items())
    if output_format == OutputFormat.tsv:
        print_rows(rows, output_format)
    elif name:
        print("\n".join(f"{key:<12}{value}" for key, value in rows[0].items()))
    else:
        columns = ("name", "inputs", "better", "range", "supervised", "licence", "status")
        print_rows(({column: row[column] for column in columns} for row in rows), output_format)
