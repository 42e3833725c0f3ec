"""`canmt-qe` against `transformers` running the same encoder, with the same adapters and head, on the CPU."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from canmt.benchmarks.speed.harness import Benchmark, Result
from canmt.benchmarks.speed.peers import BATCH_SIZE, Peer, by_length
from canmt.benchmarks.speed.race import Race
from canmt.data.segments import Segment
from canmt.estimators.qe.config import Description
from canmt.estimators.qe.readout import Prediction, Words
from canmt.windows import windows

_TARGETS = (2.0, 4.0)  # on many systems: exact, fast
_TOLERANCE = 1e-2  # on a scale of 100
_STOCK_NAMES = {
    "project": ("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"),
    "merge": ("attention.output.dense",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
}


def benchmark(size: float) -> Iterator[Result]:
    """The peer gives no spans, and has its batches sorted by length."""
    return Race("canmt-qe", "canmt-qe", "transformers", _peer, _TOLERANCE).results(size, _TARGETS)


def _peer() -> Peer:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from canmt.estimators.qe.folder import PACKAGED, EstimatorFolder
    from canmt.estimators.qe.network import Estimator
    from canmt.neural.hub import model_folder

    stored = EstimatorFolder.open(PACKAGED)
    shape, encoder = stored.description.shape, model_folder(stored.description.shape.encoder)
    ours = Estimator(encoder, shape)
    ours.add_trained(stored.weights())
    stock = AutoModelForSequenceClassification.from_pretrained(encoder, dtype=torch.float32).eval()
    for layer, own in zip(stock.deberta.encoder.layer, ours.base.encoder.layers, strict=True):
        for name, parts in _STOCK_NAMES.items():
            for part, weight in zip(parts, getattr(own, name).weight.chunk(len(parts)), strict=True):
                layer.get_submodule(part).weight.data = weight
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    return Peer(partial(_score, tokenizer, stock, ours.head, stored.description), stock)


def _score(
    tokenizer: Any, stock: Any, head: Any, described: Description, segments: Sequence[Segment]
) -> list[float]:
    import torch

    values: dict[Segment, float] = {}
    for batch in windows(by_length(segments), BATCH_SIZE):
        tokens = tokenizer(
            [(each.source, each.translation) for each in batch], padding=True, return_tensors="pt"
        )
        real = tokens["attention_mask"].bool()
        in_source = real & (tokens["token_type_ids"] == 0)
        with torch.inference_mode():
            output = stock(**tokens, output_hidden_states=True)
            states = torch.cat(
                [output.hidden_states[layer][real] for layer in described.shape.read_layers], 1
            )
            margin = output.logits[:, 0] - output.logits[:, 1:].logsumexp(1)
            judgement = head(states, real, in_source, stock.pooler(output.hidden_states[-1]), margin)
        tags = torch.stack(judgement[1:], 1).sigmoid().split(real.sum(1).tolist())
        for row, (segment, own) in enumerate(zip(batch, tags, strict=True)):
            start = int(in_source[row].sum())
            offsets = tokens.encodings[row].offsets[start : len(own)]
            words = Words.of("translation", segment.translation, offsets, own[start:].numpy())
            values[segment] = Prediction(float(judgement.quality[row]), words, words).score(described.readout)
    return [values[segment] for segment in segments]


BENCHMARKS: dict[str, Benchmark] = {"canmt-qe": benchmark}
