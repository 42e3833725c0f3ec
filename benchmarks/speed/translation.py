"""Translation with quality, against translation alone in transformers and in bare CTranslate2."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import canmt
from canmt.benchmarks.speed.estimators import LANG, captions, with_estimator
from canmt.benchmarks.speed.harness import Agreement, Benchmark, Result, Timing, timed
from canmt.neural.hub import model_folder
from canmt.neural.quiet import quiet

Translate = Callable[[list[str]], list[str]]

_MODEL, _INSTRUCTION = "google-t5/t5-small", "translate English to German: "
_BEAM, _BATCH, _MAX_TOKENS = 4, 32, 128
_CHRF_TOLERANCE = 1.0


def _transformers(folder: Path) -> Translate:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSeq2SeqLM.from_pretrained(folder)

    def translate(sources: list[str]) -> list[str]:
        ordered, found = sorted(sources, key=len), []
        for start in range(0, len(ordered), _BATCH):
            texts = [_INSTRUCTION + source for source in ordered[start : start + _BATCH]]
            inputs = tokenizer(texts, return_tensors="pt", padding=True)
            ids = model.generate(**inputs, num_beams=_BEAM, early_stopping=True, max_new_tokens=_MAX_TOKENS)
            found += tokenizer.batch_decode(ids, skip_special_tokens=True)
        return list(map(dict(zip(ordered, found, strict=True)).__getitem__, sources))

    return translate


def _ctranslate2(folder: Path, converted: Path, precision: str, cores: int) -> Translate:
    import ctranslate2
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = ctranslate2.Translator(
        str(converted), compute_type=precision, inter_threads=cores, intra_threads=1
    )

    def translate(sources: list[str]) -> list[str]:
        tokens = [[*tokenizer.tokenize(_INSTRUCTION + source), tokenizer.eos_token] for source in sources]
        results = model.translate_batch(tokens, beam_size=_BEAM, max_batch_size=_BATCH // 2)
        return [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]

    return translate


def _ours(folder: Path, fast: bool) -> Translate:
    model = canmt.load(folder, device="cpu", fast=fast)
    return lambda sources: [result.translation for result in model.translate(sources, beam_size=_BEAM)]


def _time(load: Callable[[], Translate], sources: list[str], references: list[str]) -> Timing:
    """Its values are each translation's chrF."""
    translations = []

    def warmed_up() -> Translate:
        translate = load()
        translate(["The day has not begun."])
        return translate

    def run(translate: Translate) -> list[float]:
        translations.extend(translate(sources))
        return []

    with quiet():
        timing = timed(warmed_up, run)
    scored = canmt.score("chrf", translations, references=references, lang=LANG, cache=False)
    return replace(timing, values=scored["chrf"].values)


def _as_good(ours: Timing, peer: Timing) -> Agreement:
    own, other = fmean(ours.values), fmean(peer.values)
    return Agreement(f"chrF {own:.1f}, peer {other:.1f}", own >= other - _CHRF_TOLERANCE)


def benchmark(size: float) -> Iterator[Result]:
    """Times t5-small, in float32 and in 8-bit integers."""
    import torch
    from ctranslate2.converters import TransformersConverter

    cores = torch.get_num_threads()
    data, sources, references = captions(size)
    folder, time = model_folder(_MODEL), partial(_time, sources=sources, references=references)
    with TemporaryDirectory() as scratch:
        model, converted = with_estimator(_MODEL, Path(scratch, "model")), Path(scratch, "converted")
        with quiet():
            TransformersConverter(str(folder)).convert(str(converted))
        generate = time(partial(_transformers, folder))
        for fast, precision, target in ((False, "float32", 2.5), (True, "int8", 5)):
            label = f"t5-small with quality, {precision}{' (`--fast`)' if fast else ''}"
            ours = time(partial(_ours, model, fast))
            yield Result(
                label, data, "transformers, float32", generate, ours, target, _as_good(ours, generate)
            )
            bare = time(partial(_ctranslate2, folder, converted, precision, cores))
            torch.set_num_threads(cores)  # CTranslate2 has set its own number for this thread
            yield Result(label, data, f"CTranslate2, {precision}", bare, ours, 1 / 1.2, _as_good(ours, bare))


BENCHMARKS: dict[str, Benchmark] = {"translation": benchmark}
