"""Keyed luck. A die's value is a pure function of who rolls it, why, and when.

Stored seeds depend on every constant here.
"""

import secrets
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from forklore.events.errors import ForkloreError

SEEDS = 2**53
"""Seeds stay below this, to survive JSON."""

WITHIN = " > "
"""In a purpose, it follows the place of each rule that led to the request."""

_MASK = 2**64 - 1
# One unrelated odd multiplier for each counter, so that none can stand in for another.
_DAY = 0x9E3779B97F4A7C15
_COUNT = 0xD1B54A32D192ED03
_DIE = 0xAEF17502108EF2D9
_ATTEMPT = 0xF1357AEA2E62A9C5


def mix(x: Any) -> Any:
    """SplitMix64's finaliser, of a number or of an array of uint64."""
    x = x & _MASK
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9 & _MASK
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB & _MASK
    return x ^ (x >> 31)


def checked_seed(seed: int) -> int:
    if type(seed) is not int or not 0 <= seed < SEEDS:
        raise ForkloreError(f"a seed is a whole number from 0 to {SEEDS - 1}, not {seed!r}")
    return seed


def seed_or_fresh(seed: int | None) -> int:
    """A fresh one is short enough to type again."""
    return secrets.randbelow(10**9) if seed is None else checked_seed(seed)


def run_seed(batch_seed: int, index: Any) -> Any:
    """The seed of one run, or of an array of them. Batches with neighbouring seeds share no runs."""
    return mix(mix(batch_seed + _DAY) + ((index + 1) * _COUNT & _MASK)) >> 11


def seed_key(seed: int) -> int:
    key: int = mix(seed + _DAY)
    return key


@lru_cache(maxsize=65536)
def name_key(actor: str | None, purpose: str) -> int:
    *rules, own = purpose.split(WITHIN)
    if rules and all("rules." in rule for rule in rules):
        return rules_key(rules) ^ name_key(actor, own)
    digest = blake2b(f"{actor or ''}\0{purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def rules_key(rules: Iterable[str]) -> int:
    """Compiled code works this out as it plays, since any rule may lead to any other."""
    key = 0
    for rule in rules:
        key = mix(key + name_key(None, rule))
    return key


def stream(seed_key: int, actor: str | None, purpose: str) -> int:
    """All the luck that one actor has for one purpose."""
    key: int = mix(seed_key ^ name_key(actor, purpose))
    return key


def request_key(stream: int, day: int, count: int) -> int:
    """The luck of one request, after `count` others from the same stream that day."""
    return stream + ((day * _DAY + count * _COUNT) & _MASK)


def below(key: int, sides: int, die: int = 0, attempt: int = 0) -> int:
    """0 to `sides` - 1. It is scaled, so that high luck stays high when a die changes size."""
    if die or attempt:
        key = key + ((die * _DIE + attempt * _ATTEMPT) & _MASK)
    bits: int = mix(key)
    return (bits >> 20) * sides >> 44


def thrower(key: int) -> Callable[[int, int, Sequence[int]], int]:
    """The faces of one request's dice."""
    return lambda die, attempt, faces: faces[below(key, len(faces), die, attempt)]


def thresholds(weights: tuple[int, ...]) -> list[int]:
    """Where each weight but the last ends, on the scale of `mix`."""
    total, reached, ends = sum(weights), 0, []
    for weight in weights[:-1]:
        reached += weight
        ends.append((reached << 64) // total)
    return ends
