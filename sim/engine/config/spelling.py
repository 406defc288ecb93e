"""Words that must not be told apart by their letter case or their spaces: sides, kinds and suits."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from forklore.sim.engine.config.paths import fold

_LABEL = re.compile(r"(?:\d+|(?<=[ _])[a-z]{1,2})$")
"""What tells team1 from team2, or side_a from side_b."""


def plainly(word: str) -> str:
    return fold(" ".join(word.split()))


def one_spelling(written: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """What each word is to be: as it is `known` already, or else in lower case if it ever is."""
    settled, words = list(known), list(written)
    tidy = sorted((" ".join(word.split()) for word in words), key=lambda word: not word.islower())
    first = {plainly(word): word for word in reversed([*settled, *tidy])}
    return {word: word if word in settled else first[plainly(word)] for word in words}


def slips_between(one: str, other: str) -> int:
    """How many characters would have to be changed, added or left out."""
    alike = SequenceMatcher(None, one, other).get_matching_blocks()
    return max(len(one), len(other)) - sum(block.size for block in alike)


def is_near(one: str, other: str) -> bool:
    """Whether one could be a slip for the other."""
    a, b = plainly(one), plainly(other)
    are_labelled = a != b and _LABEL.sub("", a) == _LABEL.sub("", b)
    return not are_labelled and slips_between(a, b) <= min(2, len(b) // 2)
