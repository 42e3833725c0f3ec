import os
import time

from canmt.neural import fingerprint as module
from canmt.neural.fingerprint import fingerprint


def test_large_files_are_read_once_and_again_when_they_change(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_BYTES_WORTH_REMEMBERING", 0)
    monkeypatch.setattr(module, "_SECONDS_IN_A_CLOCK_TICK", 0.02)
    reads, read = [], module._read_digest
    monkeypatch.setattr(module, "_read_digest", lambda path: reads.append(path) or read(path))
    weights = tmp_path / "weights"
    weights.write_bytes(b"first")
    time.sleep(0.05)
    first = fingerprint([weights])
    assert fingerprint([weights]) == first
    assert len(reads) == 1

    before = weights.stat()
    weights.write_bytes(b"other")
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(0.05)
    assert fingerprint([weights]) != first


def test_a_copy_elsewhere_has_the_same_fingerprint(tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).write_bytes(b"weights")
    assert fingerprint([tmp_path / "one"]) == fingerprint([tmp_path / "two"])
