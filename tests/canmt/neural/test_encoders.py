import copy

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from canmt.neural.encoders import PackedEncoder, PaddedEncoder, padded
from canmt.neural.linears import use_fast_linears
from tests.baselines.standins import SHAPE, scrambled

CPU = torch.device("cpu")
MODEL = scrambled(transformers.RobertaModel(transformers.RobertaConfig(vocab_size=50, **SHAPE)))
ROWS = st.lists(st.lists(st.integers(0, 49), min_size=1, max_size=40), min_size=1, max_size=5)


@pytest.fixture(params=["with oneDNN", "as on a GPU or ARM"], autouse=True)
def _kernels(request, monkeypatch):
    if request.param != "with oneDNN":
        monkeypatch.setattr("canmt.neural.linears._suits_onednn", lambda weight: False)


@pytest.mark.parametrize("kind", [PackedEncoder, PaddedEncoder])
@pytest.mark.parametrize("wanted", ["all layers", "last layer", "first token"])
def test_each_row_gets_the_states_that_the_stock_model_gives_it_alone(kind, wanted):
    encoder = kind(copy.deepcopy(MODEL), wanted, torch.float32)

    @given(ROWS)
    @torch.inference_mode()
    def check(rows):
        ours = torch.stack(encoder(*padded(rows, 1, CPU)))
        for number, row in enumerate(rows):
            stock = torch.cat(MODEL(torch.tensor([row]), output_hidden_states=True).hidden_states)
            expected = {"all layers": stock, "last layer": stock[-1:], "first token": stock[-1:, :1]}[wanted]
            torch.testing.assert_close(ours[:, number, : len(row)], expected, atol=1e-4, rtol=0)

    check()


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.02)])
@torch.inference_mode()
def test_fast_linears_take_any_layout_and_keep_the_input_type(dtype, tolerance):
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Sequential(torch.nn.Linear(16, 4, False)))
    inputs = torch.randn(3, 8, 5).transpose(1, 2)
    expected = module(inputs)
    use_fast_linears(module, dtype)
    assert not any(isinstance(part, torch.nn.Linear) for part in module.modules())
    torch.testing.assert_close(module(inputs), expected, atol=tolerance, rtol=0)
