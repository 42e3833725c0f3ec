"""`make check-fairseq`: trains small models in real fairseq, and compares its log-probabilities with ours."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import canmt
from tests import toy

TOLERANCE = 1e-4
FIXTURES = Path(__file__).with_name("fairseq")
PRE_NORM = "--encoder-normalize-before --decoder-normalize-before"
MODELS = {
    "post-norm-bpe": ("subword_nmt", ""),
    "pre-norm-sentencepiece": (
        "sentencepiece",
        f"{PRE_NORM} --activation-fn gelu --share-decoder-input-output-embed -s en -t de",
    ),
    "shared-embeddings": ("subword_nmt", "--share-all-embeddings --no-scale-embedding -s en -t de"),
}
KEPT_AS_FIXTURES = list(MODELS)[:2]
# What Moses escapes and splits, which the toy text lacks.
MARKED = [("my aunt's dog sees blue-green boats, too.", 'der Hund sieht "blau-grüne" Boote, auch.')]
UNKNOWN = [("the yak sees 7 boats!", "das Yak sieht 7 Boote!")]
MISMATCHED = list(zip(toy.SOURCES[:4], toy.TARGETS[4:8], strict=True))


def largest_difference(folder, backend):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    sources, targets = zip(*expected["pairs"], strict=True)
    scorer = f"tp:backend={backend}"
    scores = canmt.score(scorer, targets, sources=sources, lang="en-de", model=folder, cache=False)[
        "tp"
    ].scores
    return max(
        abs(ours - theirs)
        for score, values in zip(scores, expected["log_probs"], strict=True)
        for ours, theirs in zip(score.extras["log_probs"], values, strict=True)
    )


def train_in_fairseq(python, folder, subwords, options):
    text = {
        "train": toy.TRAIN + MARKED * 300,
        "dev": toy.DEV,
        "test": toy.TEST[:8] + MISMATCHED + MARKED + UNKNOWN,
    }
    (folder / "job.json").write_text(json.dumps({"subwords": subwords, "options": options, **text}))
    # fairseq cannot read its own checkpoints under PyTorch's safe default. It has just written these.
    environment = os.environ | {"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1", "PYTHONUTF8": "1"}
    script = Path(__file__).with_name("in_fairseq.py").absolute()
    result = subprocess.run([python, script], cwd=folder, env=environment, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"fairseq failed:\n{result.stderr[-3000:]}")
    return folder / "model"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="the Python of an environment that has fairseq")
    parser.add_argument(
        "--write-fixtures", action="store_true", help="replace the checkpoints that the tests read"
    )
    arguments, differences = parser.parse_args(), []
    for name, (subwords, options) in MODELS.items():
        with TemporaryDirectory() as scratch:
            model = train_in_fairseq(arguments.python.absolute(), Path(scratch), subwords, options)
            if arguments.write_fixtures and name in KEPT_AS_FIXTURES:
                shutil.copytree(model, FIXTURES / name, dirs_exist_ok=True)
            for backend in ("torch", "ctranslate2"):
                differences.append(largest_difference(model, backend))
                print(f"{name:24}{backend:13}largest difference {differences[-1]:.1e}", flush=True)
    if not all(difference <= TOLERANCE for difference in differences):
        sys.exit(f"a token's log-probability differs from fairseq's by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
