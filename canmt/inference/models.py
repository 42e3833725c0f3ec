"""What TP, D-TP and round trips need of a translation model, and how one is found by name."""

from abc import ABC, abstractmethod
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from canmt.errors import UnavailableError, unknown
from canmt.inference.interfaces import Backend, Codec
from canmt.inference.translator import Translator
from canmt.languages import LanguagePair
from canmt.model.config import Decoding
from canmt.model.folder import is_model_folder

_BACKENDS = ("auto", "ctranslate2", "torch")


class TranslationModel(ABC):
    """Opening one is quick: weights load when a translator first runs."""

    name: str
    fingerprint: str
    lang: LanguagePair | None
    decoding: Decoding
    dropout: float
    convertible = True  # CTranslate2 can run it
    scoring_backend = "auto"

    @property
    @abstractmethod
    def codec(self) -> Codec: ...

    @abstractmethod
    def load_torch(self) -> Any:
        """A new float32 `transformers` model on the CPU, in evaluation mode."""

    @abstractmethod
    def write_ctranslate2(self, folder: Path) -> None: ...

    def backend_name(self, asked: str) -> str:
        if asked not in _BACKENDS:
            raise unknown("back end", asked, _BACKENDS)
        available = asked != "torch" and find_spec("ctranslate2") is not None and self.convertible
        if asked == "ctranslate2" and not available:
            raise UnavailableError(
                f"CTranslate2 is not installed or cannot run {self.name}; use the torch back end"
            )
        return "ctranslate2" if available else "torch"

    def translator(self, backend: str = "auto", device: str = "auto") -> Translator:
        return Translator(self.codec, partial(self._load_backend, self.backend_name(backend), device))

    def signature_fields(self, backend: str) -> dict[str, str]:
        libraries = (
            ("ctranslate2",) if self.backend_name(backend) == "ctranslate2" else ("torch", "transformers")
        )
        return {"model": self.name, "weights": self.fingerprint} | {name: version(name) for name in libraries}

    def _load_backend(self, backend: str, device: str) -> Backend:
        if backend == "ctranslate2":
            from canmt.inference.ctranslate2_backend import CTranslate2Backend

            return CTranslate2Backend.converted(self.write_ctranslate2, device, self.fingerprint)
        from canmt.inference.torch_backend import TorchBackend
        from canmt.neural.devices import pick_device

        return TorchBackend(self.load_torch().to(pick_device(device)))


def open_translation_model(name: str, lang: LanguagePair | None, prefix: str = "") -> TranslationModel:
    """A canmt model folder, or a Hugging Face model by folder or id. `prefix` goes before each source."""
    if is_model_folder(path := Path(name).expanduser()):
        from canmt.inference.own_model import OwnModel

        return OwnModel.open(path, lang)
    from canmt.inference.hub_model import HubModel

    return HubModel(name, lang, prefix)
