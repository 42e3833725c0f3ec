"""The folder of a model made with `--init`: a copy of the pretrained model, and the weights trained since."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from canmt.errors import InputError
from canmt.inference.interfaces import Codec
from canmt.inference.models import TranslationModel, open_translation_model
from canmt.languages import LanguagePair
from canmt.model.config import Init, PretrainedConfig
from canmt.model.folder import ModelFolder

if TYPE_CHECKING:
    from canmt.model.network import Network

BASE_FOLDER = "base"


def open_base(init: Init, lang: LanguagePair) -> TranslationModel:
    """The model to start from. What is wrong with it shows here, before a run has written anything."""
    base = open_translation_model(init.model, lang, init.prefix)
    if not base.convertible:
        raise InputError(
            "--init takes a Marian, M2M100, NLLB, T5 or fairseq model, "
            f"with as many heads in its encoder as in its decoder; {base.name} is not one"
        )
    base.new_codec()
    from canmt.pretrained.network import estimator_layers

    estimator_layers(base.load_torch(), init)
    return base


class PretrainedFolder(ModelFolder):
    kind = "pretrained"
    config: PretrainedConfig

    def __init__(self, path: Path, config: PretrainedConfig) -> None:
        super().__init__(path)
        self.config, copy = config, (path / BASE_FOLDER).absolute()
        if not copy.is_dir():
            raise InputError(f"the model in {path} is damaged: its folder '{BASE_FOLDER}' is missing")
        self._base = open_translation_model(str(copy), LanguagePair.parse(config.lang), config.init.prefix)
        self.dropout = self._base.dropout

    @classmethod
    def create(cls, path: Path, config: PretrainedConfig, base: TranslationModel) -> "PretrainedFolder":
        shutil.rmtree(path / BASE_FOLDER, ignore_errors=True)  # what a run that was killed here had copied
        base.copy_to(path / BASE_FOLDER)
        folder = cls(path, config)
        folder.write_description()
        return folder

    @classmethod
    def read(cls, path: Path, config: dict[str, Any]) -> "PretrainedFolder":
        return cls(path, PretrainedConfig.model_validate(config))

    def codec(self, backward: bool = False) -> Codec:
        return self._base.new_codec(backward=True) if backward else self._base.codec

    def new_network(self) -> "Network":
        from canmt.pretrained.network import PretrainedCanmt, instruction_span

        instruction = instruction_span(self.codec(), self.codec(backward=True))
        return PretrainedCanmt(self._base.load_torch(), self.config.init, instruction)

    def own_files(self) -> list[Path]:
        return [path for path in (self.path / BASE_FOLDER).rglob("[!.]*") if path.is_file()]
