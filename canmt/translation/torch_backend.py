"""Runs a `transformers` model in PyTorch."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig

from canmt.model.codec import Ids
from canmt.model.config import Decoding
from canmt.model.transformer import Transformer
from canmt.translation.translator import within_logit_limit


class TorchBackend:
    """On the device that the model is on."""

    batches_at_once = 1

    def __init__(self, model: Transformer) -> None:
        self.model = model
        # Only the special ids: a model's own defaults, such as n-gram blocking, would change the search.
        stored = model.generation_config
        names = ("decoder_start_token_id", "bos_token_id", "eos_token_id", "pad_token_id")
        model.generation_config = GenerationConfig(**{name: getattr(stored, name) for name in names})
        self._start, self._pad = stored.decoder_start_token_id, stored.pad_token_id
        self._end = stored.eos_token_id[0] if isinstance(stored.eos_token_id, list) else stored.eos_token_id

    @torch.no_grad()
    def search(
        self, sources: list[Ids], prefix: Ids, decoding: Decoding, limit: int, count: int
    ) -> list[list[Ids]]:
        beams = {
            "length_penalty": decoding.length_penalty,
            "early_stopping": True,
            "num_return_sequences": count,
        }
        rows = self.model.generate(
            **self._encoder_inputs(sources),
            decoder_input_ids=self._padded([(self._start, *prefix)] * len(sources)),
            num_beams=decoding.beam_size,
            min_new_tokens=1,
            suppress_tokens=[self._pad],
            max_new_tokens=limit - len(prefix),
            **(beams if decoding.beam_size > 1 else {}),
        )[:, 1:].tolist()
        found = [tuple(row[: row.index(self._end) + 1] if self._end in row else row) for row in rows]
        return [found[start : start + count] for start in range(0, len(found), count)]

    def log_probs(self, pairs: list[tuple[Ids, Ids]]) -> list[list[float]]:
        return [row[0] for row in self._forced(pairs, entropies=False)]

    def log_probs_and_entropies(self, pairs: list[tuple[Ids, Ids]]) -> list[list[list[float]]]:
        return list(self._forced(pairs, entropies=True))

    @torch.no_grad()
    def _forced(self, pairs: list[tuple[Ids, Ids]], entropies: bool) -> Iterator[list[list[float]]]:
        for part in within_logit_limit(pairs, self.model.config.vocab_size):
            sources, targets = map(list, zip(*part, strict=True))
            shifted = self._padded([(self._start, *target[:-1]) for target in targets])
            output = self.model(**self._encoder_inputs(sources), decoder_input_ids=shifted, use_cache=False)
            log_probs = output.logits.float().log_softmax(2)
            values = [log_probs.gather(2, self._padded(targets)[:, :, None]).squeeze(2)]
            if entropies:
                values.append(-log_probs.exp().mul_(log_probs).nansum(2))
            for row, target in zip(torch.stack(values, 1).tolist(), targets, strict=True):
                yield [each[: len(target)] for each in row]

    def _encoder_inputs(self, sources: list[Ids]) -> dict[str, Tensor]:
        mask = self._padded([(1,) * len(source) for source in sources], 0)
        return {"input_ids": self._padded(sources), "attention_mask": mask}

    def _padded(self, rows: list[Ids], filler: int | None = None) -> Tensor:
        value = self._pad if filler is None else filler
        padded = pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)
        return padded.to(self.model.device)
