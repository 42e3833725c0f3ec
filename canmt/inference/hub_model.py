"""A Hugging Face translation model: Marian, M2M100, NLLB, mBART-50, T5 and their like."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from canmt.errors import InputError
from canmt.inference.interfaces import Codec, Ids
from canmt.inference.models import TranslationModel
from canmt.languages import LanguagePair, short_code
from canmt.model.config import MAX_TOKENS, Decoding
from canmt.neural.fingerprint import fingerprint
from canmt.neural.hub import model_files, model_folder
from canmt.neural.quiet import quiet

_CONVERTIBLE = ("marian", "m2m_100", "t5", "mt5")


class TokenizerCodec:
    def __init__(self, tokenizer: Any, source_prefix: str, max_tokens: int) -> None:
        self._tokenizer, self._source_prefix = tokenizer, source_prefix
        self.max_tokens, self.end = max_tokens, tokenizer.eos_token_id
        (empty,) = self.encode_targets([""])
        if empty[-1:] != (self.end,):
            raise InputError(
                f"{type(tokenizer).__name__} is not supported: its targets lack a final end mark"
            )
        self.target_prefix: Ids = empty[:-1]

    def encode_sources(self, texts: Sequence[str]) -> list[Ids]:
        return self._encode("text", [self._source_prefix + text for text in texts])

    def encode_targets(self, texts: Sequence[str]) -> list[Ids]:
        return self._encode("text_target", list(texts))

    def decode(self, ids: Ids) -> str:
        return self._tokenizer.decode(ids[len(self.target_prefix) :], skip_special_tokens=True).strip()

    def _encode(self, side: str, texts: list[str]) -> list[Ids]:
        return list(map(tuple, self._tokenizer(**{side: texts}, verbose=False)["input_ids"])) if texts else []


class HubModel(TranslationModel):
    # Converting costs more than it saves for one pass, and changes how some Marian models start a target.
    scoring_backend = "torch"

    def __init__(self, name: str, lang: LanguagePair | None, prefix: str) -> None:
        self._folder, self.lang = model_folder(name), lang
        self.name = self._folder.resolve().name if Path(name).expanduser().is_dir() else name
        self.fingerprint = fingerprint(model_files(self._folder))
        try:
            self._config = json.loads((self._folder / "config.json").read_bytes())
        except ValueError as error:
            raise InputError(f"{name} has a damaged config.json: {error}") from None
        if not self._config.get("is_encoder_decoder"):
            raise InputError(f"{name} is not a translation model: it has no encoder and decoder")
        self.decoding = Decoding()
        self.dropout = self._config.get("dropout", self._config.get("dropout_rate", 0.0))
        self.convertible = self._config["model_type"] in _CONVERTIBLE
        self._prefix = prefix or self._task_prefix()

    @cached_property
    def codec(self) -> Codec:
        with quiet():
            from transformers import AutoTokenizer

            tokenizer = AutoTokenizer.from_pretrained(self._folder)
        prefix = self._prefix
        if self._config["model_type"] == "marian":
            prefix = prefix or self._marian_prefix(tokenizer)
        elif hasattr(tokenizer, "set_tgt_lang_special_tokens"):
            codes = getattr(tokenizer, "lang_code_to_id", None) or tokenizer.all_special_tokens
            tokenizer.src_lang, tokenizer.tgt_lang = (self._code_for(side, codes) for side in self._pair())
        return TokenizerCodec(tokenizer, prefix, self._config.get("max_position_embeddings", MAX_TOKENS))

    def signature_fields(self, backend: str) -> dict[str, str]:
        return super().signature_fields(backend) | {"lang": str(self.lang), "prefix": self._prefix}

    def load_torch(self) -> Any:
        import torch

        with quiet():
            from transformers import AutoConfig, AutoModelForSeq2SeqLM

            config = AutoConfig.from_pretrained(self._folder)
            # In training mode these would skip whole layers, which is no part of Monte Carlo dropout.
            config.encoder_layerdrop = config.decoder_layerdrop = 0.0
            return AutoModelForSeq2SeqLM.from_pretrained(
                self._folder, config=config, dtype=torch.float32
            ).eval()

    def write_ctranslate2(self, folder: Path) -> None:
        with quiet():
            from ctranslate2.converters import TransformersConverter

            try:
                TransformersConverter(str(self._folder)).convert(str(folder))
            except ValueError as error:
                raise InputError(f"CTranslate2 cannot run {self.name} ({error}); set backend=torch") from None

    def _pair(self) -> LanguagePair:
        if self.lang is None:
            raise InputError(f"{self.name} translates between several languages; give --lang")
        return self.lang

    def _task_prefix(self) -> str:
        """T5 is told the direction in words, which its config lists."""
        tasks = {
            task.removeprefix("translation_").replace("_to_", "-"): settings.get("prefix", "")
            for task, settings in (self._config.get("task_specific_params") or {}).items()
            if task.startswith("translation_")
        }
        if tasks and str(self._pair()) not in tasks:
            raise InputError(
                f"{self.name} translates {', '.join(tasks)}, but {self.lang} is needed; "
                "if it knows more, give its instruction as the scorer's prefix setting"
            )
        return tasks[str(self.lang)] if tasks else ""

    def _marian_prefix(self, tokenizer: Any) -> str:
        """Refuses the wrong direction, and names the target language for models that have several."""
        declared = [short_code(code or "") for code in (tokenizer.source_lang, tokenizer.target_lang)]
        for needed, known in zip(self.lang or (), declared, strict=False):
            if len(known) == 2 and known != needed:  # longer codes may be language families
                raise InputError(f"{self.name} translates {'-'.join(declared)}, but {self.lang} is needed")
        marks = [token for token in tokenizer.get_vocab() if token.startswith(">>") and token.endswith("<<")]
        return f"{self._code_for(self._pair().target, marks)} " if len(marks) > 1 else ""

    def _code_for(self, language: str, codes: Iterable[str]) -> str:
        matches = [code for code in codes if short_code(code.strip("<>").partition("_")[0]) == language]
        if not matches:
            raise InputError(f"{self.name} does not know the language '{language}'")
        # Where a language has several scripts, simplified Chinese and the unmarked code are the usual ones.
        return min(matches, key=lambda code: ("Hans" not in code, len(code)))
