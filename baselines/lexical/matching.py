"""One stage of METEOR's word alignment, which pairs words as NLTK does."""

from collections import defaultdict
from collections.abc import Callable, Iterable

Unmatched = dict[int, str]  # words by their place in the text


def match_words(
    translation: Unmatched, reference: Unmatched, alternatives: Callable[[str], Iterable[str]] | None = None
) -> list[tuple[int, int]]:
    """From the end, gives each word the last free reference word that fits, and removes the pair."""
    places = defaultdict(list)
    for place, word in reference.items():
        places[word].append(place)
    pairs = []
    for place, word in reversed(list(translation.items())):
        fitting = alternatives(word) if alternatives and reference else (word,)
        if free := [places[other] for other in fitting if places.get(other)]:
            partner = max(free, key=lambda found: found[-1]).pop()
            pairs.append((place, partner))
            del translation[place], reference[partner]
    return pairs
