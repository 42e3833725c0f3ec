"""Content hashes of weights, for signatures."""

import hashlib
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from canmt.storage import cache_folder, write_text

_BYTES_WORTH_REMEMBERING = 1 << 24
_SECONDS_IN_A_CLOCK_TICK = 2  # of the coarsest file systems


def fingerprint(files: Iterable[Path]) -> str:
    """A short hash of the files' contents: other weights under the same name get another one."""
    return hashlib.sha256("".join(map(_digest, sorted(files))).encode()).hexdigest()[:16]


def _digest(path: Path) -> str:
    """A large file is read once, and again whenever it was written to, replaced or moved."""
    status = path.stat()
    # A second write within one tick of the first would leave the times as they are.
    settled = time.time() - status.st_ctime > _SECONDS_IN_A_CLOCK_TICK
    if status.st_size < _BYTES_WORTH_REMEMBERING or not settled:
        return _read_digest(path)
    identity = (path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    note = cache_folder() / "fingerprints" / hashlib.sha256(repr(identity).encode()).hexdigest()
    with suppress(OSError):
        return note.read_text(encoding="utf-8")
    digest = _read_digest(path)
    with suppress(OSError):
        write_text(note, digest)
    return digest


def _read_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
