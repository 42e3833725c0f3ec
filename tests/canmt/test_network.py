import math

import pytest
import torch
from torch.nn import functional

from canmt.model.config import END, PAD, START, ModelConfig, Shape
from canmt.model.network import Canmt
from canmt.neural.dropout import dropout

WIDTH, HEADS = 16, 2
SOURCE = torch.tensor([[5, 9, 7, 11, END], [8, 6, END, PAD, PAD]])
TARGET = torch.tensor([[4, 12, END, PAD], [10, 5, 13, END]])


def build(norm, shared, self_estimator=True):
    torch.manual_seed(0)
    shape = Shape(
        layers=2,
        width=WIDTH,
        heads=HEADS,
        feed_forward=24,
        norm=norm,
        dropout=0.1,
        self_estimator=self_estimator,
    )
    sizes = {"source_vocabulary": 20 if shared else 14, "target_vocabulary": 20}
    network = Canmt(ModelConfig(lang="en-de", shape=shape, shared_vocabulary=shared, **sizes)).eval()
    with torch.no_grad():  # biases and norms start equal everywhere, which would hide a missing tie
        for parameter in network.parameters():
            if parameter.dim() == 1:
                parameter.add_(0.2 * torch.randn_like(parameter))
    return network


@pytest.fixture(params=[("pre", True), ("pre", False), ("post", True), ("post", False)], ids=str)
def network(request):
    return build(*request.param)


def stock_logits(model, inputs, outputs):
    shifted = functional.pad(outputs[:, :-1], (1, 0), value=START)
    return model(input_ids=inputs, attention_mask=inputs != PAD, decoder_input_ids=shifted).logits


def sinusoids(length, norm):
    half = WIDTH // 2
    # M2M100 counts positions from 2, and spaces its frequencies a little differently.
    first, spread = (2, half - 1) if norm == "pre" else (0, half)
    angles = torch.arange(first, first + length)[:, None] * 10000 ** (-torch.arange(half) / spread)
    return torch.cat([angles.sin(), angles.cos()], dim=1)


def equation_4(decoder, target, norm):
    """The reconstruction stream from the translator's decoder alone: full self-attention, then the FFN."""

    def attention(module, states):
        query, key, value = (
            projection(states).view(len(states), HEADS, -1).transpose(0, 1)
            for projection in (module.q_proj, module.k_proj, module.v_proj)
        )
        weights = torch.softmax(query @ key.transpose(1, 2) / math.sqrt(WIDTH / HEADS), dim=2)
        return module.out_proj((weights @ value).transpose(0, 1).reshape(len(states), WIDTH))

    states = decoder.embed_tokens.weight[target] * math.sqrt(WIDTH) + sinusoids(len(target), norm)
    for layer in decoder.layers:
        if norm == "pre":
            states = states + attention(layer.self_attn, layer.self_attn_layer_norm(states))
            states = states + layer.fc2(layer.fc1(layer.final_layer_norm(states)).relu())
        else:
            states = layer.self_attn_layer_norm(states + attention(layer.self_attn, states))
            states = layer.final_layer_norm(states + layer.fc2(layer.fc1(states).relu()))
    return decoder.layer_norm(states) if norm == "pre" else states


def test_reconstruction_stream_is_equation_4(network):
    stream = network.reconstructor.model.encoder(TARGET[1:]).last_hidden_state[0]
    expected = equation_4(network.translator.model.decoder, TARGET[1], network.config.shape.norm)
    torch.testing.assert_close(stream, expected, atol=1e-5, rtol=0)


def test_reconstruction_stream_does_not_change_with_the_source(network):
    first, second = (
        network.reconstructor(input_ids=TARGET[1:], decoder_input_ids=torch.tensor([source]))
        for source in ([START, 5, 9], [START, 7, 8])
    )
    assert torch.equal(first.encoder_last_hidden_state, second.encoder_last_hidden_state)
    assert not torch.allclose(first.logits, second.logits)


def test_each_loss_reaches_the_shared_parameters_and_only_its_own_others(network):
    decoder = network.translator.model.decoder
    layer = decoder.layers[0]
    shared = [
        decoder.embed_tokens.weight,
        layer.self_attn.q_proj.weight,
        layer.fc1.weight,
        layer.final_layer_norm.bias,
    ]
    translation_only = [
        layer.encoder_attn.v_proj.weight,
        network.translator.model.encoder.layers[0].fc1.weight,
    ]
    estimator_only = [network.reconstructor.model.decoder.layers[0].fc1.weight]

    def reached(loss):
        gradients = torch.autograd.grad(loss, shared + translation_only + estimator_only, allow_unused=True)
        return [gradient is not None and bool(gradient.any()) for gradient in gradients]

    translation, reconstruction = network.losses(SOURCE, TARGET)
    assert reached(translation) == [True] * 4 + [True, True, False]
    assert reached(reconstruction) == [True] * 4 + [False, False, True]


def test_translation_stream_is_causal_and_reconstruction_stream_is_not(network):
    targets = torch.tensor([[10, 5, 13, END], [10, 5, 6, END]])
    logits = stock_logits(network.translator, SOURCE[:1].repeat(2, 1), targets)
    torch.testing.assert_close(logits[0, :3], logits[1, :3])
    assert not torch.allclose(logits[0, 3], logits[1, 3])
    stream = network.reconstructor.model.encoder(targets).last_hidden_state
    assert not torch.allclose(stream[0, 0], stream[1, 0])


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_training_pass_equals_the_stock_models_in_loss_and_gradient(network, smoothing):
    def stock_loss(model, inputs, outputs):
        logits = stock_logits(model, inputs, outputs).transpose(1, 2)
        return functional.cross_entropy(
            logits, outputs, ignore_index=PAD, reduction="sum", label_smoothing=smoothing
        )

    ours = network.losses(SOURCE, TARGET, smoothing)
    stock = [
        stock_loss(network.translator, SOURCE, TARGET),
        stock_loss(network.reconstructor, TARGET, SOURCE),
    ]
    torch.testing.assert_close(ours, stock)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    gradients = [torch.autograd.grad(sum(losses) / 7, parameters) for losses in (ours, stock)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


def test_plain_transformer_starts_from_the_same_translator():
    plain = build("pre", True, self_estimator=False)
    assert plain.reconstructor is None
    assert len(plain.losses(SOURCE, TARGET)) == 1
    assert torch.equal(plain.translator.lm_head.weight, build("pre", True).translator.lm_head.weight)


@pytest.mark.parametrize("rate", [0.1, 0.3])
def test_dropout_drops_at_its_rate_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = dropout(torch.ones(1001, 333), rate)
    assert (dropped == 0).float().mean().item() == pytest.approx(rate, abs=0.004)
    assert dropped.mean().item() == pytest.approx(1, abs=0.005)
