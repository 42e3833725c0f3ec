import math
from dataclasses import replace
from functools import partial

import torch

from canmt.benchmarks.speed.__main__ import run
from canmt.benchmarks.speed.harness import Result, Timing, correlated, timed, within
from canmt.benchmarks.speed.limit import count_operations
from canmt.errors import UnavailableError
from canmt.neural.linears import FastLinear


def timing(seconds, values):
    return Timing(9.0, seconds, seconds, values)


def result(seconds, values):
    peer, ours = timing(6.0, [1.0, 2.0]), timing(seconds, values)
    return Result("toy", "two segments", "other", peer, ours, 2, within(0, ours, peer))


def test_a_target_needs_both_speed_and_agreement():
    assert result(3.0, [1.0, 2.0]).met
    assert not result(3.1, [1.0, 2.0]).met
    assert not result(1.0, [1.0, 2.001]).met
    assert not result(1.0, [1.0, math.nan]).met


def test_a_target_is_also_met_near_the_machines_limit():
    assert replace(result(4.0, [1.0, 2.0]), least_seconds=3.4).met
    assert not replace(result(4.0, [1.0, 2.0]), least_seconds=3.3).met
    assert not replace(result(4.0, [1.0, 2.001]), least_seconds=4.0).met


def test_products_are_counted_in_either_library():
    layer, rows = torch.nn.Linear(5, 7), torch.ones(2, 3, 5)
    for product in (layer, FastLinear(layer, dtype=torch.float32)):
        assert count_operations(partial(product, rows)) == 2 * 6 * 5 * 7


def test_correlation_is_held_to_its_floor():
    exact = timing(1, [1.0, 2.0, 3.0])
    assert correlated(0.998, timing(1, [2.0, 4.0, 6.01]), exact).holds
    assert not correlated(0.998, timing(1, [1.0, 3.0, 2.0]), exact).holds


def test_scoring_gets_what_was_loaded():
    assert timed(lambda: 2.0, lambda loaded: [loaded * 2]).values == [4.0]


def test_the_table_shows_misses_and_benchmarks_that_could_not_run(tmp_path, capsys):
    def absent(size):
        raise UnavailableError("no weights")

    benchmarks = {"absent": absent, "toy": lambda size: [result(2.0, [1.0, 2.0]), result(4.0, [1.0, 2.0])]}
    assert not run(benchmarks, 1, tmp_path / "bench.md")
    printed = capsys.readouterr().out
    assert printed == (tmp_path / "bench.md").read_text()
    for text in ("| 3.00x | 3.00x |  | identical | 2x met |", "2x MISSED", "Not run: absent: no weights"):
        assert text in printed
