"""Writes a comparison's folder. It replaces an earlier comparison, and nothing else."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.comparison.document import report_of
from benchmarks.comparison.ranking import Options, Ranking
from benchmarks.studies.folder import check_run_folder
from canmt.errors import InputError
from canmt.storage import write_text
from reports.render import write_report

_MARKER, _FORMAT, _FORMAT_VERSION = "comparison.json", "canmt-comparison", 1


def check_folder(out: Path) -> None:
    if _holds_a_comparison(out):
        return
    check_run_folder(out)
    for name in (_MARKER, "results.json"):
        if (out / name).exists():
            raise InputError(f"{out} holds {name}, which no comparison wrote; choose another folder")


def write_folder(rankings: Sequence[Ranking], options: Options, inputs: Sequence[Path], out: Path) -> None:
    hashes = {str(path): _sha256(path) for path in inputs if path.is_file()}
    marker = {
        "format": _FORMAT,
        "format_version": _FORMAT_VERSION,
        "seed": options.seed,
        "resamples": options.resamples,
        "inputs": hashes,
    }
    write_text(out / _MARKER, json.dumps(marker, indent=1) + "\n")
    write_report(report_of(rankings, options, hashes), out)


def _holds_a_comparison(out: Path) -> bool:
    try:
        stored = json.loads((out / _MARKER).read_bytes())
    except (OSError, ValueError):
        return False
    match stored:
        case {"format": kind, "format_version": int(version)} if kind == _FORMAT:
            if version > _FORMAT_VERSION:
                raise InputError(f"{out} is from a newer canmt; upgrade, or choose another folder")
            return True
    return False


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
