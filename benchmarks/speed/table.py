"""The benchmarks' results as Markdown, with the machine and the versions that gave them."""

import os
import platform
import re
import sys
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path

from canmt.benchmarks.speed.harness import Result
from canmt.benchmarks.speed.limit import described_rates

_COLUMNS = (
    *("Ours", "Data", "Peer", "Peer load", "Our load", "Peer s", "Our s"),
    *("Speed-up", "By CPU time", "Of the limit", "Agreement", "Target"),
)
_PACKAGES = (
    "canmt",
    "torch",
    "transformers",
    "unbabel-comet",
    "bleurt-pytorch",
    "bert-score",
    "sacrebleu",
    "ctranslate2",
    "onnxruntime",
    "openvino",
)


def markdown(results: Sequence[Result], not_run: Sequence[str]) -> str:
    """The table, then the benchmarks that did not run, and the machine."""
    rows = [_COLUMNS, ["---"] * len(_COLUMNS), *map(_cells, results)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    method = "Seconds of wall time, cache off. The speed-up leaves loading out."
    if any(result.least_seconds for result in results):
        method += f" The limit is the machine's rate of matrix products: {described_rates()}."
    return "\n\n".join([table, *(f"Not run: {reason}" for reason in not_run), method, _machine()]) + "\n"


def _cells(result: Result) -> list[str]:
    peer, ours, agreement = result.peer, result.ours, result.agreement
    seconds = (peer.loading_seconds, ours.loading_seconds, peer.scoring_seconds, ours.scoring_seconds)
    return [
        result.scorer,
        result.data,
        result.peer_name,
        *(f"{amount:.2f}" for amount in seconds),
        f"{result.speed_up:.2f}x",
        f"{peer.cpu_seconds / ours.cpu_seconds:.2f}x" if ours.cpu_seconds else "",
        f"{result.share_of_limit:.0%}" if result.share_of_limit else "",
        agreement.description + ("" if agreement.holds else " (too far)"),
        f"{result.target:.3g}x {'met' if result.met else 'MISSED'}",
    ]


def _machine() -> str:
    description = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", description.read_text()) if description.exists() else None
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    installed = {package.name.replace("_", "-"): package.version for package in distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in _PACKAGES if name in installed)
    return (
        f"{named[1] if named else platform.machine()}, cores: {cores}, {platform.system()}; "
        f"Python {platform.python_version()}, {versions}."
    )
