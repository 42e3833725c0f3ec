"""Training, Q and D-TP against real fairseq, with the `small` preset's shape, on the CPU."""

import json
import math
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from canmt.benchmarks.datasets import load_parallel
from canmt.benchmarks.speed.estimators import LANG, captions, with_estimator
from canmt.benchmarks.speed.harness import Agreement, Benchmark, Result, Timing, correlated, timed
from canmt.benchmarks.speed.limit import count_operations, product_rate
from canmt.benchmarks.speed.training_steps import TOKENS, both_learn, per_tokens, training_steps
from canmt.data.languages import LanguagePair
from canmt.data.segments import Segment
from canmt.errors import UnavailableError
from canmt.model.vocabulary import Vocabulary
from canmt.scoring.registry import create_scorer
from canmt.scoring.runner import run_scorer
from canmt.scoring.scorer import Context, Scorer
from canmt.training.config import TrainingConfig, build_config

_STEPS, _UNTIMED_STEPS, _PASSES = 12, 2, 30
_TRAINING_TARGETS = {"float32": 1.5, "bfloat16": 3}
_LEAST_PEARSON = 0.98  # the two sides draw other dropout masks


def benchmark(size: float) -> Iterator[Result]:
    """Times training, D-TP and Q. fairseq runs in its own environment."""
    import torch

    from canmt.neural.devices import has_bfloat16

    python = Path(os.environ.get("FAIRSEQ", "build/fairseq"), "bin/python").absolute()
    if not python.is_file():
        raise UnavailableError("it needs the environment that `make check-fairseq` installs")
    schedule: dict[str, Any] = {"max_steps": _UNTIMED_STEPS + math.ceil(_STEPS * size)}
    config = build_config({"preset": "small", "training": schedule})
    pairs, (data, sources, references) = load_parallel("multi30k/train", LANG), captions(size)
    pieces = Vocabulary.learn(chain.from_iterable(pairs), config.vocabulary.size)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        texts = {"train": pairs, "test": list(zip(sources, references, strict=True))}
        times = _in_fairseq(python, folder, config, pieces, texts)
        peer = per_tokens(times["steps"], _UNTIMED_STEPS)
        first = build_config({"preset": "small", "training": {"max_steps": _UNTIMED_STEPS}})
        counted: list[Sequence[float]] = []
        operations: float = count_operations(
            lambda: counted.extend(training_steps(first, pieces, pairs, "cpu"))
        )
        operations *= TOKENS / sum(step[2] for step in counted)
        for precision in ["float32", "bfloat16"] if has_bfloat16(torch.device("cpu")) else ["float32"]:
            own = build_config({"preset": "small", "training": schedule | {"precision": precision}})
            ours = per_tokens(training_steps(own, pieces, pairs, "cpu"), _UNTIMED_STEPS)
            name, work = f"training CANMT, {precision}", f"Multi30k, {TOKENS:,} target tokens"
            least, target = operations / product_rate(getattr(torch, precision)), _TRAINING_TARGETS[precision]
            peer_name = "fairseq: the Transformer, float32"
            yield Result(name, work, peer_name, peer, ours, target, both_learn(ours, peer), least)

        passes, segments = Timing(**times["passes"]), list(map(Segment, references, sources))
        result = partial(Result, data=data, peer_name=f"fairseq: {_PASSES} passes, float32", peer=passes)
        dropout = _score("d-tp", folder / "model", segments)
        agreement = correlated(_LEAST_PEARSON, dropout, passes)
        scorer = _scorer("d-tp", folder / "model")
        least = count_operations(partial(run_scorer, scorer, segments, cache=False)) / product_rate(
            torch.float32
        )
        yield result("d-tp", ours=dropout, target=4, agreement=agreement, least_seconds=least)
        quality = _score("canmt", with_estimator(str(folder / "model"), folder / "canmt"), segments)
        finite = Agreement("another score", all(map(math.isfinite, quality.values)))
        yield result("canmt (Q)", ours=quality, target=30, agreement=finite)


def _in_fairseq(
    python: Path, folder: Path, config: TrainingConfig, pieces: Vocabulary, texts: dict[str, Any]
) -> dict[str, Any]:
    """Leaves fairseq's model in `folder / "model"`."""
    tokens, shape, schedule = pieces.tokens(), config.model, config.training
    for part, pairs in texts.items():
        for language, lines in zip(LANG.split("-"), zip(*pairs, strict=True), strict=True):
            spelled = (" ".join(tokens[number] for number in ids) + "\n" for ids in pieces.encode(lines))
            (folder / f"{part}.{language}").write_text("".join(spelled), encoding="utf-8")
    stacks = (
        f"--{side}-layers {shape.layers} --{side}-embed-dim {shape.width} --{side}-normalize-before "
        f"--{side}-ffn-embed-dim {shape.feed_forward} --{side}-attention-heads {shape.heads}"
        for side in ("encoder", "decoder")
    )
    options = f"""--arch transformer {" ".join(stacks)} --share-all-embeddings --dropout {shape.dropout}
        --criterion label_smoothed_cross_entropy --label-smoothing {schedule.label_smoothing} --clip-norm 1
        --optimizer adam --lr {schedule.learning_rate} --lr-scheduler inverse_sqrt
        --warmup-updates {schedule.warmup_steps} --max-tokens {schedule.batch_tokens}
        --max-update {schedule.max_steps} --disable-validation --num-workers 0 --cpu --log-format none"""
    (folder / "job.json").write_text(json.dumps({"options": options, "passes": _PASSES}))
    # fairseq cannot read its own checkpoints under PyTorch's safe default. It has just written this one.
    environment = os.environ | {"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1", "PYTHONUTF8": "1"}
    script = Path(__file__).with_name("in_fairseq.py")
    run = subprocess.run([python, script], cwd=folder, env=environment, capture_output=True, text=True)
    if run.returncode:
        raise UnavailableError(f"fairseq failed: {run.stderr[-500:]}")
    (folder / "model").mkdir()
    (folder / "model/spm.model").write_bytes(pieces.serialized)
    for name in ("checkpoint_last.pt", "data/dict.en.txt", "data/dict.de.txt"):
        shutil.copy(folder / name, folder / "model")
    return json.loads((folder / "times.json").read_bytes())


def _scorer(name: str, model: Path) -> Scorer:
    """Warmed up."""
    scorer = create_scorer(name, Context(LanguagePair.parse(LANG), str(model), device="cpu"))
    run_scorer(scorer, [Segment("Noch nicht.", "Not yet.")], cache=False)
    return scorer


def _score(name: str, model: Path, segments: list[Segment]) -> Timing:
    return timed(
        partial(_scorer, name, model), lambda scorer: run_scorer(scorer, segments, cache=False).values
    )


BENCHMARKS: dict[str, Benchmark] = {"fairseq": benchmark}
