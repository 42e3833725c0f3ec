from dataclasses import replace

import pytest

from canmt.benchmarks.speed import learned, race, runtimes
from tests.baselines.standins import tiny_xlmr


def test_a_benchmark_runs_both_kinds_of_data_in_both_precisions(public_data, monkeypatch, tmp_path):
    encoder = tiny_xlmr(tmp_path / "encoder", more_characters=map(chr, range(0x4E00, 0xA000)))
    entry = replace(learned._ENTRIES["comet"], encoder=str(encoder))
    monkeypatch.setitem(learned._ENTRIES, "comet", entry)
    monkeypatch.setattr(race, "runtimes_for", lambda _: {"ONNX Runtime": runtimes._onnx_runtime})
    monkeypatch.setattr("canmt.neural.linears.has_bfloat16", lambda _: False)
    results = list(learned.BENCHMARKS["comet"](0.05))
    assert [result.target for result in results] == [3, 1, 4, 2, 8, 1, 12, 2]
    assert [len(result.peer.values) for result in results] == [10, 10, 26, 26] * 2
    for exact in results[:4]:
        assert exact.peer.values == pytest.approx(exact.ours.values, abs=1e-4)
        assert 0 < exact.share_of_limit < 1
