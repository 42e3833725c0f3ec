"""Runs a converted model in CTranslate2, without importing torch."""

import json
import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import ctranslate2
import numpy as np

from canmt.model.codec import Ids
from canmt.model.config import Decoding
from canmt.neural.fingerprint import fingerprint
from canmt.storage import cache_folder
from canmt.translation.translator import within_logit_limit

Convert = Callable[[Path], object]  # writes a CTranslate2 model into a new folder

_MAX_WORKERS = 4
_LEAST_LOGIT = -1e4  # a token that a model forbids has minus infinity
_CHECKSUM_FILE = "checksum"


class CTranslate2Backend:
    """On the GPU with the number `gpu`, or else on the CPU."""

    batches_at_once = 2

    def __init__(self, folder: Path, gpu: int | None, fast: bool) -> None:
        kind, index = ("cpu", 0) if gpu is None else ("cuda", gpu)
        cores = _cores()
        # Workers with a part of each batch use the cores better than threads within each small product.
        self._workers = min(cores, _MAX_WORKERS) if kind == "cpu" else 1
        precision = (
            "int8" if fast and "int8" in ctranslate2.get_supported_compute_types(kind, index) else "float32"
        )
        load = partial(
            ctranslate2.Translator,
            str(folder),
            kind,
            device_index=index,
            compute_type=precision,
            inter_threads=self._workers,
            intra_threads=cores // self._workers,
        )
        # Loading sets its thread's OpenMP limit, which would then hold for PyTorch too.
        with ThreadPoolExecutor(1) as elsewhere:
            self._model = elsewhere.submit(load).result()
        self._source_tokens, self._target_tokens = (
            _vocabulary(folder, side) for side in ("source", "target")
        )
        self._target_ids = {token: number for number, token in enumerate(self._target_tokens)}
        self._pad = json.loads((folder / "config.json").read_bytes())["pad_token"]

    @classmethod
    def converted(
        cls, convert: Convert, gpu: int | None, cache_key: str | None = None, fast: bool = False
    ) -> "CTranslate2Backend":
        """With a key, the conversion is kept in the cache for the next run, where that can be written.

        A kept one that is no longer as it was written is converted again.
        """
        kept = cache_folder() / "ctranslate2" / f"{cache_key}-{version('ctranslate2')}"
        if cache_key and _is_intact(kept):
            return cls(kept, gpu, fast)
        keep = cache_key is not None and _writable(kept.parent)
        with TemporaryDirectory(dir=kept.parent if keep else None) as scratch:
            convert(folder := Path(scratch, "model"))
            backend = cls(folder, gpu, fast)
            if keep:
                (folder / _CHECKSUM_FILE).write_bytes(_checksum(folder))
                with suppress(OSError):  # another process was first
                    if kept.exists() and not _is_intact(kept):
                        kept.rename(Path(scratch, "damaged"))
                    folder.rename(kept)
        return backend

    def search(
        self, sources: list[Ids], prefix: Ids, decoding: Decoding, limit: int, count: int
    ) -> list[list[Ids]]:
        results = self._model.translate_batch(
            [_spelled(source, self._source_tokens) for source in sources],
            [_spelled(prefix, self._target_tokens)] * len(sources) if prefix else None,
            max_batch_size=math.ceil(len(sources) / self._workers),
            beam_size=decoding.beam_size,
            num_hypotheses=count,
            length_penalty=decoding.length_penalty,
            max_input_length=0,
            max_decoding_length=limit,
            suppress_sequences=[[self._pad]],
            return_end_token=True,
        )
        return [
            [tuple(map(self._target_ids.__getitem__, tokens)) for tokens in result.hypotheses]
            for result in results
        ]

    def log_probs(self, pairs: list[tuple[Ids, Ids]]) -> list[list[float]]:
        results = self._model.score_batch(
            [_spelled(source, self._source_tokens) for source, _ in pairs],
            [_spelled(target[:-1], self._target_tokens) for _, target in pairs],  # it adds EOS
            max_batch_size=math.ceil(len(pairs) / self._workers),
            max_input_length=0,
        )
        return [result.log_probs for result in results]

    def log_probs_and_entropies(self, pairs: list[tuple[Ids, Ids]]) -> list[list[list[float]]]:
        """CTranslate2 gives whole distributions only in search, so each target is its own prefix."""
        found = []
        for part in within_logit_limit(pairs, len(self._target_tokens)):
            results = self._model.translate_batch(
                # It does not search from a blank source, which is EOS alone.
                [_spelled(source if source[1:] else source * 2, self._source_tokens) for source, _ in part],
                [_spelled(target, self._target_tokens) for _, target in part],
                max_batch_size=math.ceil(len(part) / self._workers),
                beam_size=1,
                max_input_length=0,
                min_decoding_length=0,
                max_decoding_length=max(len(target) for _, target in part),
                return_logits_vocab=True,
            )
            found += [
                _read(result.logits[0], target) for result, (_, target) in zip(results, part, strict=True)
            ]
        return found


def _read(steps: list[ctranslate2.StorageView], target: Ids) -> list[list[float]]:
    """The target's log-probabilities and the entropies, from each step's logits."""
    on_cpu = (step if step.device == "cpu" else step.to_device(ctranslate2.Device.cpu) for step in steps)
    logits = np.array(list(islice(on_cpu, len(target))))
    logits = (logits - logits.max(1, keepdims=True)).clip(min=_LEAST_LOGIT)
    weights = np.exp(logits)
    totals = weights.sum(1)
    log_probs = logits[range(len(target)), target] - np.log(totals)
    return [log_probs.tolist(), (np.log(totals) - np.einsum("ij,ij->i", weights, logits) / totals).tolist()]


def _checksum(folder: Path) -> bytes:
    return fingerprint(path for path in folder.iterdir() if path.suffix in (".bin", ".json")).encode()


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM_FILE).read_bytes() == _checksum(folder)
    except OSError:
        return False


def _cores() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdigit() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _spelled(ids: Ids, tokens: list[str]) -> list[str]:
    return [tokens[number] for number in ids]


def _vocabulary(folder: Path, side: str) -> list[str]:
    shared = folder / "shared_vocabulary.json"
    return json.loads((shared if shared.is_file() else folder / f"{side}_vocabulary.json").read_bytes())


def _writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)
