"""Content hashes of weights, for signatures."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def fingerprint(files: Iterable[Path]) -> str:
    """A short hash of the files' contents: other weights under the same name get another one."""
    combined = hashlib.sha256()
    for path in sorted(files):
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()[:16]
