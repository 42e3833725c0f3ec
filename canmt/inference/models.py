"""What TP, D-TP and round trips need of a translation model, and how one is found by name."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property, partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from canmt.errors import InputError, UnavailableError, unknown
from canmt.inference.interfaces import Backend, Codec
from canmt.inference.translator import Translator
from canmt.languages import LanguagePair
from canmt.model.config import Decoding
from canmt.model.folder import is_model_folder
from canmt.starter import folder_of
from canmt.storage import atomic_file

_BACKENDS = ("auto", "ctranslate2", "torch")
FAIRSEQ_COPY = "fairseq.safetensors"
_USUAL_CHECKPOINTS = (FAIRSEQ_COPY, "checkpoint_best.pt", "model.pt")


class TranslationModel(ABC):
    """Opening one is quick: weights load when a translator first runs."""

    name: str
    fingerprint: str
    lang: LanguagePair | None
    decoding: Decoding
    dropout: float
    convertible = True  # CTranslate2 can run it, and it can be given a reconstructor
    scoring_backend = "auto"

    @cached_property
    def codec(self) -> Codec:
        return self.new_codec()

    @abstractmethod
    def new_codec(self, backward: bool = False) -> Codec:
        """With `backward`, for a model of the same vocabularies that reads targets and writes sources."""

    @abstractmethod
    def load_torch(self) -> Any:
        """A new float32 `transformers` model on the CPU, in evaluation mode."""

    @abstractmethod
    def copy_to(self, folder: Path) -> None:
        """Writes all that is needed to open this model from `folder`."""

    def write_ctranslate2(self, folder: Path) -> None:
        from canmt.inference.conversion import write_ctranslate2

        write_ctranslate2(self.load_torch(), folder)

    def backend_name(self, asked: str) -> str:
        if asked not in _BACKENDS:
            raise unknown("back end", asked, _BACKENDS)
        available = asked != "torch" and find_spec("ctranslate2") is not None and self.convertible
        if asked == "ctranslate2" and not available:
            raise UnavailableError(
                f"CTranslate2 is not installed or cannot run {self.name}; use the torch back end"
            )
        return "ctranslate2" if available else "torch"

    def translator(self, backend: str = "auto", device: str = "auto", fast: bool = False) -> Translator:
        return Translator(self.codec, partial(self._load_backend, self.backend_name(backend), device, fast))

    def signature_fields(self, backend: str) -> dict[str, str]:
        libraries = (
            ("ctranslate2",) if self.backend_name(backend) == "ctranslate2" else ("torch", "transformers")
        )
        return {"model": self.name, "weights": self.fingerprint} | {name: version(name) for name in libraries}

    def _load_backend(self, backend: str, device: str, fast: bool) -> Backend:
        if backend == "ctranslate2":
            from canmt.inference.ctranslate2_backend import CTranslate2Backend

            return CTranslate2Backend.converted(self.write_ctranslate2, device, self.fingerprint, fast)
        from canmt.inference.torch_backend import TorchBackend
        from canmt.neural.devices import pick_device

        return TorchBackend(self.load_torch().to(pick_device(device)))


def copy_files(files: Iterable[Path], origin: Path, folder: Path) -> None:
    for path in files:
        with atomic_file(folder / path.relative_to(origin)) as partial_file:
            shutil.copyfile(path, partial_file)


def open_translation_model(name: str, lang: LanguagePair | None, prefix: str = "") -> TranslationModel:
    """A canmt folder, a fairseq checkpoint, or a Hugging Face folder or id."""
    path = folder_of(name)
    own = is_model_folder(path)
    checkpoint = None if own else _fairseq_checkpoint(path)
    if not own and not checkpoint:
        from canmt.inference.hub_model import HubModel

        return HubModel(name, lang, prefix)
    if prefix:
        raise InputError(f"{name} takes no prefix, which is for Hugging Face models")
    if checkpoint:
        from canmt.inference.fairseq_model import FairseqModel

        return FairseqModel(checkpoint, lang)
    from canmt.inference.own_model import OwnModel

    return OwnModel.open(path, lang)


def _fairseq_checkpoint(path: Path) -> Path | None:
    if path.is_file():
        return path
    if path.suffix == ".pt" and not path.is_dir():
        raise InputError(f"there is no checkpoint file '{path}'")
    if (path / "config.json").is_file():
        return None
    usual = [path / name for name in _USUAL_CHECKPOINTS if (path / name).is_file()]
    if len(found := usual[:1] or sorted(path.glob("*.pt"))) > 1:
        raise InputError(f"{path} has several checkpoints; name one, like {found[0]}")
    return found[0] if found else None
