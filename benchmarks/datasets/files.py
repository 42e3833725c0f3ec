"""Pinned files, named OWNER/REPO/PATH: downloaded or read from a mirror, and checked by hash either way."""

import csv
import hashlib
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from canmt.errors import UnavailableError
from canmt.progress import notice
from canmt.storage import cache_folder

MANIFEST = Path(__file__).with_name("manifest.tsv")
DOWNLOAD_ROOT = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 10
_HINT = "to work offline, set CANMT_MIRROR to a folder that holds OWNER/REPO/PATH (see docs/data.md)"


class Pin(NamedTuple):
    repo: str
    commit: str
    path: str
    sha256: str

    @property
    def name(self) -> str:
        return f"{self.repo}/{self.path}"


@cache
def pins() -> dict[str, Pin]:
    with MANIFEST.open(encoding="utf-8", newline="") as file:
        return {pin.name: pin for pin in (Pin(**row) for row in csv.DictReader(file, dialect="excel-tab"))}


class Files:
    """Reads pinned files for one loader, and keeps the hashes of those it read."""

    def __init__(self) -> None:
        self.hashes: dict[str, str] = {}

    def under(self, folder: str) -> list[str]:
        return [name for name in pins() if name.startswith(f"{folder}/")]

    def read(self, name: str) -> bytes:
        pin = pins()[name]
        mirror = os.environ.get("CANMT_MIRROR")
        content = _read_mirror(Path(mirror).expanduser(), pin) if mirror else _download(pin)
        self.hashes[name] = pin.sha256
        return content

    def lines(self, name: str) -> list[str]:
        return split_lines(self.read(name))


def split_lines(content: bytes) -> list[str]:
    """Not `splitlines`, which also breaks at characters that occur inside segments."""
    return content.decode().replace("\r\n", "\n").removesuffix("\n").split("\n")


def _read_mirror(mirror: Path, pin: Pin) -> bytes:
    try:
        content = (mirror / pin.name).read_bytes()
    except OSError as error:
        raise UnavailableError(
            f"cannot read {pin.name} in CANMT_MIRROR ({mirror}): {error.strerror}"
        ) from None
    if hashlib.sha256(content).hexdigest() != pin.sha256:
        raise UnavailableError(
            f"{pin.name} in CANMT_MIRROR ({mirror}) has the wrong SHA-256; copy it from commit {pin.commit}"
        )
    return content


def _download(pin: Pin) -> bytes:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    path = cache_folder() / "data" / pin.repo / pin.commit / pin.path
    if not path.exists():
        notice(f"Downloading {pin.name}")
    try:
        pooch.retrieve(
            f"{DOWNLOAD_ROOT}/{pin.repo}/{pin.commit}/{quote(pin.path)}",
            known_hash=f"sha256:{pin.sha256}",
            fname=path.name,
            path=path.parent,
            downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 16),
        )
        return path.read_bytes()
    except requests.HTTPError as error:
        reason = f"the server answered {error}".partition(" for url")[0]
    except requests.Timeout:
        reason = f"no answer within {TIMEOUT_SECONDS} s"
    except requests.RequestException:
        reason = f"the connection to {DOWNLOAD_ROOT} failed"
    except OSError as error:
        reason = f"the cache cannot be written ({error})"
    except ValueError:
        reason = "the download is corrupt (wrong SHA-256)"
    raise UnavailableError(f"cannot download {pin.name}: {reason}; {_HINT}")
