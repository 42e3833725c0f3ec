"""Trains one very small model in real fairseq, and records its log-probabilities.

It runs in fairseq's own environment, in a folder that holds `job.json`, and imports nothing from canmt.
"""

import json
import shutil
import sys
from argparse import Namespace
from pathlib import Path

import sentencepiece
import torch
from fairseq import checkpoint_utils, data
from fairseq.data import encoders
from fairseq.sequence_scorer import SequenceScorer
from fairseq_cli import preprocess, train
from subword_nmt.learn_bpe import learn_bpe

LANGUAGES = ("en", "de")
TRAINING = """--arch transformer
--encoder-layers 1 --decoder-layers 2 --encoder-embed-dim 16 --decoder-embed-dim 16
--encoder-ffn-embed-dim 24 --decoder-ffn-embed-dim 32 --encoder-attention-heads 2 --decoder-attention-heads 2
--dropout 0.1 --optimizer adam --lr 0.02 --lr-scheduler inverse_sqrt --warmup-updates 50 --max-tokens 512
--max-update 500 --no-epoch-checkpoints --no-save-optimizer-state --num-workers 0 --cpu --log-format none"""


def run(command, arguments):
    sys.argv = ["fairseq", *arguments.split()]
    command.cli_main()


def text_encoders(kind, pairs):
    """Learns the subwords, and gives fairseq's own preparation of each language."""
    if kind == "sentencepiece":
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(side for pair in pairs for side in pair),
            model_prefix="spm",
            vocab_size=90,
            model_type="bpe",
            normalization_rule_name="identity",
            minloglevel=2,
        )
        shutil.copy("spm.model", "model")
        return [encoders.build_bpe(Namespace(bpe=kind, sentencepiece_model="spm.model")).encode] * 2
    moses = [encoders.build_tokenizer(Namespace(tokenizer="moses", source_lang=name)) for name in LANGUAGES]
    with Path("model/bpecodes").open("w") as codes:
        learn_bpe(
            [each.encode(side) for pair in pairs for each, side in zip(moses, pair, strict=True)], codes, 60
        )
    bpe = encoders.build_bpe(Namespace(bpe=kind, bpe_codes="model/bpecodes"))
    return [lambda text, each=each: bpe.encode(each.encode(text)) for each in moses]


def log_probs(encode, pairs):
    """What `fairseq-generate --score-reference` computes, on one padded batch, and without its rounding."""
    models, _, task = checkpoint_utils.load_model_ensemble_and_task(["model/checkpoint_best.pt"])
    dictionaries, sides = (task.source_dictionary, task.target_dictionary), []
    for prepare, dictionary, texts in zip(encode, dictionaries, zip(*pairs, strict=True), strict=True):
        ids = [dictionary.encode_line(prepare(text), add_if_not_exist=False).long() for text in texts]
        sides += [ids, list(map(len, ids)), dictionary]
    dataset = data.LanguagePairDataset(*sides)
    batch = dataset.collater([dataset[index] for index in range(len(pairs))])
    with torch.no_grad():
        scored = SequenceScorer(task.target_dictionary).generate([models[0].eval()], batch)
    by_index = dict(zip(batch["id"].tolist(), scored, strict=True))
    return [
        [round(value, 7) for value in by_index[index][0]["positional_scores"].tolist()]
        for index in sorted(by_index)
    ]


def main():
    job = json.loads(Path("job.json").read_text())
    Path("model").mkdir()
    encode = text_encoders(job["subwords"], job["train"])
    for part in ("train", "dev"):
        for language, prepare, texts in zip(LANGUAGES, encode, zip(*job[part], strict=True), strict=True):
            Path(f"{part}.{language}").write_text("".join(prepare(text) + "\n" for text in texts))
    joined = "--joined-dictionary" if "--share-all-embeddings" in job["options"] else ""
    run(preprocess, f"-s en -t de --trainpref train --validpref dev --destdir data {joined}")
    run(train, f"data {TRAINING} --save-dir checkpoints {job['options']}")
    for path in ("checkpoints/checkpoint_best.pt", "data/dict.en.txt", "data/dict.de.txt"):
        shutil.copy(path, "model")
    recorded = {"pairs": job["test"], "log_probs": log_probs(encode, job["test"])}
    Path("model/expected.json").write_text(json.dumps(recorded, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
