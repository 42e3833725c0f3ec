"""Where canmt keeps files, and how it writes them so that a kill leaves the old or the new, whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from canmt.errors import InputError


def cache_folder() -> Path:
    return Path(os.environ.get("CANMT_CACHE") or platformdirs.user_cache_dir("canmt"))


def check_writable(folder: Path) -> None:
    """Call it before long work. The folder need not exist yet."""
    existing = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not existing.is_dir():
        raise InputError(f"cannot write to {folder}: {existing} is a file, not a folder")
    if not os.access(existing, os.W_OK):
        raise InputError(f"cannot write to {folder}: no permission to write in {existing}")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which replaces `path` once the block has ended without error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename is None:  # a failed write, as on a full disk, names no file
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """What killed writers left below `folder`. No other process may be writing there."""
    for path in folder.rglob(".*.[0-9]*.partial*"):
        path.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")
