"""Where a campaign's tables and sheets may be written."""

from collections.abc import Sequence
from pathlib import Path

from canmt.errors import InputError
from human_eval.store import is_campaign


def check_target(path: Path, suffixes: Sequence[str], force: bool) -> None:
    if is_campaign(path):
        raise InputError(f"{path} is a campaign, and is never overwritten; choose another name")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path} must end in {' or '.join(suffixes)}")
    if path.exists() and not force:
        raise InputError(f"{path} exists; choose another name, or replace it with --force")
