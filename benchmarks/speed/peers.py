"""COMET, BLEURT and BERTScore called as their packages document it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from canmt.data.segments import Segment

Scoring = Callable[[Sequence[Segment]], list[float]]

BATCH_SIZE = 16


class Peer(NamedTuple):
    """A package's way to score, and the PyTorch module that it calls for most of the work."""

    score: Scoring
    encoder: Any


def by_length(segments: Sequence[Segment]) -> list[Segment]:
    """In the order that wastes least on padding."""
    return sorted(segments, key=lambda each: len(each.source or "") + len(each.translation))


def comet_peer(folder: Path) -> Peer:
    """Loads the checkpoint with unbabel-comet."""
    from comet import load_from_checkpoint

    model = load_from_checkpoint(str(folder / "checkpoints" / "model.ckpt"))

    def score(segments: Sequence[Segment]) -> list[float]:
        samples = [
            {"src": segment.source, "mt": segment.translation}
            | ({"ref": segment.references[0]} if segment.references else {})
            for segment in segments
        ]
        return model.predict(samples, batch_size=BATCH_SIZE, gpus=0, progress_bar=False).scores

    return Peer(score, model.encoder.model)


def bleurt_peer(folder: Path) -> Peer:
    """Loads the checkpoint with bleurt-pytorch."""
    import torch
    from bleurt_pytorch import BleurtForSequenceClassification, BleurtTokenizer

    model = BleurtForSequenceClassification.from_pretrained(folder).eval()
    tokenizer = BleurtTokenizer.from_pretrained(folder)
    options = {"padding": "longest", "truncation": True, "max_length": model.config.max_position_embeddings}

    @torch.no_grad()
    def score(segments: Sequence[Segment]) -> list[float]:
        values = []
        for start in range(0, len(segments), BATCH_SIZE):
            batch = segments[start : start + BATCH_SIZE]
            references = [segment.references[0] for segment in batch]
            candidates = [segment.translation for segment in batch]
            inputs = tokenizer(references, candidates, return_tensors="pt", **options)
            values += model(**inputs).logits.flatten().tolist()
        return values

    return Peer(score, model)


def bertscore_peer(folder: Path, layer: int) -> Peer:
    """Loads the encoder with bert-score."""
    from bert_score import BERTScorer

    scorer = BERTScorer(model_type=str(folder), num_layers=layer, device="cpu")

    def score(segments: Sequence[Segment]) -> list[float]:
        candidates = [segment.translation for segment in segments]
        references = [list(segment.references) for segment in segments]
        return scorer.score(candidates, references, batch_size=BATCH_SIZE)[2].tolist()

    return Peer(score, scorer._model)
