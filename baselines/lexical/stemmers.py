"""Stemmers by language: NLTK's Porter stemmer for English, as in its METEOR, and Snowball's for others."""

import sys
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec, module_from_spec
from types import ModuleType

_SNOWBALL_CODES = {"nb": "no", "nn": "no"}


def stemmer_signature(language: str) -> str | None:
    """None for a language that has no stemmer."""
    if language == "en":
        return f"porter-nltk-{version('nltk')}"
    try:
        stemmer(language)
    except KeyError:
        return None
    return f"snowball-{language}-{version('PyStemmer')}"


@cache
def stemmer(language: str) -> Callable[[str], str]:
    if language == "en":
        return lru_cache(maxsize=2**15)(_porter_module().PorterStemmer().stem)
    import Stemmer

    return Stemmer.Stemmer(_SNOWBALL_CODES.get(language, language)).stemWord


def _porter_module() -> ModuleType:
    """Skips the `__init__` files of NLTK, which spend a second importing all of it and most of SciPy."""
    if "nltk" in sys.modules:
        return import_module("nltk.stem.porter")
    try:
        for package in ("nltk", "nltk.stem"):
            spec = find_spec(package)
            assert spec is not None
            sys.modules[package] = module_from_spec(spec)
        return import_module("nltk.stem.porter")
    finally:
        # A later `import nltk` must get the whole package.
        for name in [name for name in sys.modules if name.partition(".")[0] == "nltk"]:
            del sys.modules[name]
