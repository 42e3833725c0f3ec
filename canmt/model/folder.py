"""The model folder. Its weights are written last, in one rename: a folder that has them is whole."""

import json
from functools import cached_property
from pathlib import Path

from safetensors import SafetensorError, safe_open

from canmt.errors import InputError
from canmt.model.config import ModelConfig
from canmt.model.vocabulary import Vocabulary
from canmt.neural.fingerprint import fingerprint
from canmt.storage import atomic_file, write_text

FORMAT_VERSION = 1
CONFIG_FILE = "canmt.json"
WEIGHTS_FILE = "model.safetensors"
VOCABULARY_FILES = ("source.spm", "target.spm")
TRAINING_FOLDER = "training"


def is_model_folder(path: Path) -> bool:
    return (path / CONFIG_FILE).is_file() or (path / TRAINING_FOLDER).is_dir()


class ModelFolder:
    """A model's config and vocabularies, and where its weights are. Imports no torch."""

    def __init__(self, path: Path, config: ModelConfig, source: Vocabulary, target: Vocabulary) -> None:
        self.path, self.config, self.source, self.target = path, config, source, target
        self.weights = path / WEIGHTS_FILE

    @classmethod
    def open(cls, path: Path, *, trained: bool = True) -> "ModelFolder":
        if not is_model_folder(path):
            reason = f"it has no {CONFIG_FILE}" if path.is_dir() else "there is no such folder"
            raise InputError(f"{path} is not a canmt model: {reason}")
        if trained and not (path / WEIGHTS_FILE).is_file():
            raise InputError(f"{path} has no weights yet; run the same `canmt train` command to finish it")
        try:
            stored = json.loads((path / CONFIG_FILE).read_bytes())
            if (version := stored["format_version"]) != FORMAT_VERSION:
                raise InputError(f"{path} has model format {version}, which needs a newer canmt")
            source, target = (Vocabulary((path / name).read_bytes()) for name in VOCABULARY_FILES)
            folder = cls(path, ModelConfig.model_validate(stored["model"]), source, target)
            if trained:
                safe_open(folder.weights, "numpy")
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise InputError(f"the model in {path} is damaged: {error}") from None
        if (len(source), len(target)) != (folder.config.source_vocabulary, folder.config.target_vocabulary):
            raise InputError(f"the model in {path} is damaged: its vocabularies belong to another model")
        return folder

    def write_description(self) -> None:
        """Writes all but the weights."""
        for name, vocabulary in zip(VOCABULARY_FILES, (self.source, self.target), strict=True):
            with atomic_file(self.path / name) as partial:
                partial.write_bytes(vocabulary.serialized)
        stored = {"format_version": FORMAT_VERSION, "model": self.config.model_dump()}
        write_text(self.path / CONFIG_FILE, json.dumps(stored, indent=2) + "\n")

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.path / name for name in (CONFIG_FILE, WEIGHTS_FILE, *VOCABULARY_FILES))
