"""Damages sound translations, in four ways. No model is trained on these."""

import random
from collections.abc import Sequence


def damaged(sources: Sequence[str], references: Sequence[str], seed: int = 0) -> dict[str, list[str]]:
    """A quarter of the words are dropped, or added from another sentence; or one German noun is changed."""
    draws, sentences = random.Random(seed), [text.split() for text in references]
    nouns = [word for words in sentences for word in words[1:] if _is_noun(word)]

    def run_in(words: list[str], size: int) -> slice:
        start = draws.randrange(1, max(2, len(words) - size))
        return slice(start, start + size)

    def omission(words: list[str]) -> list[str]:
        run = run_in(words, max(1, len(words) // 4))
        return words[: run.start] + words[run.stop :]

    def addition(words: list[str]) -> list[str]:
        other, place = draws.choice(sentences), draws.randrange(1, max(2, len(words)))
        return words[:place] + other[run_in(other, max(1, len(words) // 4))] + words[place:]

    def wrong_word(words: list[str]) -> list[str]:
        place = draws.choice(
            [at for at, word in enumerate(words) if at and _is_noun(word)] or [len(words) // 2]
        )
        return [
            *words[:place],
            draws.choice([noun for noun in nouns if noun != words[place]]),
            *words[place + 1 :],
        ]

    ways = {"omission": omission, "addition": addition, "wrong word": wrong_word}
    return {name: [" ".join(way(words)) for words in sentences] for name, way in ways.items()} | {
        "copy": list(sources)
    }


def _is_noun(word: str) -> bool:
    return word.isalpha() and word.istitle()
