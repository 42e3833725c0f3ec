"""One training run in its output folder: started, resumed, extended, or found finished."""

import json
import math
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from canmt.errors import InputError
from canmt.inference.models import TranslationModel
from canmt.languages import LanguagePair
from canmt.model.config import ModelConfig, PretrainedConfig
from canmt.model.folder import CONFIG_FILE, TRAINING_FOLDER, WEIGHTS_FILE, ModelFolder, ScratchFolder
from canmt.model.vocabulary import Vocabulary
from canmt.neural.devices import pick_device
from canmt.pretrained.folder import PretrainedFolder, open_base
from canmt.progress import notice
from canmt.storage import write_text
from canmt.training.config import TrainingConfig
from canmt.training.corpus import Corpus, Pairs, hold_out, text_hash

SUMMARY_FILE = "training.json"
CURVE_FILE = "learning-curve.png"
_IDENTITY_FILE = "run.json"
_STATE_VERSION = 1
_LIMITS = {"max_steps", "max_minutes", "patience"}  # these may change when a run goes on
_CHANGES = {"text": "other text", "init.model": "another --init model, or none"}


def train(
    config: TrainingConfig,
    lang: LanguagePair,
    pairs: Pairs,
    out: Path,
    validation_pairs: Pairs | None = None,
    device: str = "auto",
) -> dict[str, Any]:
    """Trains into the model folder `out`, and returns the summary that it also writes there."""
    pick_device(device)
    with_text = _with_text(pairs)
    if validation_pairs is None:
        training, held_out = hold_out(with_text)
    else:
        training, held_out = with_text, _with_text(validation_pairs)
    if not training or not held_out:
        raise InputError(
            f"the {'validation' if training else 'training'} files have no pair with text on both sides"
        )
    work = out / TRAINING_FOLDER
    if not (work / _IDENTITY_FILE).is_file() and _holds_other_files(out):
        raise InputError(f"{out} exists and holds no training run to go on with; choose another --out")
    base = open_base(config.init, lang) if config.init else None
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work / "lock", timeout=0):
            _claim(out, _identity(config, lang, text_hash(training, held_out), base))
            if is_finished(config, out):
                notice(f"{out} is already trained.")
                return json.loads((out / SUMMARY_FILE).read_bytes())
            if len(with_text) < len(pairs):
                notice(f"Left out {len(pairs) - len(with_text):,} pairs with an empty side.")
            summary = _fit(config, _folder(config, lang, training, out, base), training, held_out, device)
            write_text(out / SUMMARY_FILE, json.dumps(summary, indent=2) + "\n")
            return summary
    except Timeout:
        raise InputError(f"another process is training in {out}") from None


def is_finished(config: TrainingConfig, out: Path) -> bool:
    """Whether `out` holds a model that was trained to this config's limits."""
    if not ((out / SUMMARY_FILE).is_file() and (out / WEIGHTS_FILE).is_file()):
        return False
    return json.loads((out / SUMMARY_FILE).read_bytes())["limits"] == config.training.model_dump(
        include=_LIMITS
    )


def _with_text(pairs: Pairs) -> Pairs:
    return [pair for pair in pairs if all(side.strip() for side in pair)]


def _holds_other_files(out: Path) -> bool:
    work = out / TRAINING_FOLDER
    return out.is_file() or any(path not in (work, work / "lock") for path in out.rglob("[!.]*"))


def _identity(
    config: TrainingConfig, lang: LanguagePair, data: str, base: TranslationModel | None
) -> dict[str, Any]:
    unused = dict.fromkeys(["data", *(["model", "vocabulary"] if base else ["init"])], True)
    sections = config.model_dump(exclude={**unused, "training": _LIMITS})
    if base:  # by its contents, so that it may move but not change
        sections["init"]["model"] = base.fingerprint
    settings = {
        f"{name}.{key}": value for name, section in sections.items() for key, value in section.items()
    }
    return {"state format": _STATE_VERSION, "language pair": str(lang), "text": data, **settings}


def _claim(out: Path, identity: dict[str, Any]) -> None:
    """Records what this run is, or refuses to mix it with the run that is there."""
    path = out / TRAINING_FOLDER / _IDENTITY_FILE
    if not (out / CONFIG_FILE).is_file():
        write_text(path, json.dumps(identity, indent=2) + "\n")
    earlier = json.loads(path.read_bytes())
    for key in ("init.model", "init.fine_tune", *identity):  # these two first: other settings follow them
        if earlier.get(key) != (value := identity.get(key)):
            change = _CHANGES.get(key, f"{key} {earlier.get(key)}, not {value}")
            raise InputError(f"{out} holds a run with {change}; choose another --out, or delete it")


def _folder(
    config: TrainingConfig, lang: LanguagePair, pairs: Pairs, out: Path, base: TranslationModel | None
) -> ModelFolder:
    if (out / CONFIG_FILE).is_file():
        return ModelFolder.open(out, trained=False)
    if config.init and base:
        init = config.init.model_copy(update={"model": base.name})
        return PretrainedFolder.create(
            out, PretrainedConfig(lang=str(lang), init=init, decoding=config.decoding), base
        )
    size, shared = config.vocabulary.size, config.vocabulary.shared
    if shared:
        source = target = Vocabulary.learn(chain.from_iterable(pairs), size)
    else:
        source, target = (Vocabulary.learn((pair[side] for pair in pairs), size) for side in (0, 1))
    described = ModelConfig(
        lang=str(lang),
        shape=config.model,
        source_vocabulary=len(source),
        target_vocabulary=len(target),
        shared_vocabulary=shared,
        decoding=config.decoding,
    )
    folder = ScratchFolder(out, described, source, target)
    folder.write_description()
    return folder


def _fit(
    config: TrainingConfig, folder: ModelFolder, pairs: Pairs, held_out: Pairs, device: str
) -> dict[str, Any]:
    from canmt.training.curve import draw_learning_curve
    from canmt.training.trainer import Trainer, describe

    corpus = Corpus(pairs, folder.codec(), config.training.max_length)
    if len(corpus) < len(pairs):
        notice(f"Left out {len(pairs) - len(corpus):,} pairs of {corpus.max_length} tokens or more.")
    trainer = Trainer(folder, config.training, corpus, held_out, pick_device(device))
    progress, precision = trainer.progress, "bfloat16" if trainer.bfloat16 else "float32"
    parameters = sum(
        parameter.numel() for parameter in trainer.network.parameters() if parameter.requires_grad
    )
    start = f"Resuming at step {progress.step}:" if progress.step else "Training"
    notice(
        f"{start} {parameters / 1e6:.1f}M parameters on {len(corpus):,} pairs "
        f"({len(held_out):,} for validation), {trainer.device}, {precision}."
    )
    (folder.path / SUMMARY_FILE).unlink(missing_ok=True)  # it describes the run before this one
    trainer.run()
    averaged, validation = trainer.write_model()
    drawn = progress
    if trainer.network.frozen:  # the translation loss was taken at validations only
        losses = [[math.nan, *step[1:]] for step in progress.training_losses]
        drawn = progress.model_copy(update={"training_losses": losses})
    draw_learning_curve(drawn, validation, folder.config.lang, folder.path / CURVE_FILE)
    notice(
        f"Stopped at step {progress.step} ({trainer.stop_reason()}). "
        f"Wrote {folder.path}: {describe(validation)}."
    )
    return {
        "steps": progress.step,
        "limits": config.training.model_dump(include=_LIMITS),
        "stopped_at": trainer.stop_reason(),
        "averaged_steps": averaged,
        "pairs": len(corpus),
        "parameters": parameters,
        "precision": precision,
        "seconds": round(progress.seconds, 1),
        "target_tokens": progress.target_tokens,
        "validation": validation.model_dump(),
        "history": [entry.model_dump() for entry in progress.validations],
    }
