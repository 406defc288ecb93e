"""One request, answered for a whole array of runs at once, just as each would answer it alone."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from forklore.sim.dice.arithmetic import SETTLED_BY
from forklore.sim.dice.dice import Dice
from forklore.sim.dice.syntax import THROWS_AGAIN, Chain, If, Node, Number, Pool, walk
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.requests import (
    ChanceRequest,
    ChoiceRequest,
    DrawRequest,
    Lottery,
    Request,
    RollRequest,
)

Keys: TypeAlias = NDArray[np.uint64]
Runs: TypeAlias = NDArray[np.intp]
Codes: TypeAlias = NDArray[Any]


def split(request: Request, runs: Runs, keys: Callable[[], Keys]) -> list[tuple[Any, Runs]]:
    """The runs, grouped by what the rule sees. `keys` gives their luck for this request."""
    if isinstance(request, ChoiceRequest) and isinstance(request.policy, str):
        return [(request.by_luck(0)[1], runs)]
    lucks = keys()
    codes = _codes(request, lucks)
    order = np.argsort(codes, kind="stable")
    ranked = codes[order]
    starts = [0, *(np.flatnonzero(ranked[1:] != ranked[:-1]) + 1).tolist(), len(runs)]
    runs = runs[order]
    # Runs with one code get one answer, so the first of them can ask for all, in the usual way.
    groups: dict[Any, list[Runs]] = defaultdict(list)
    for start, stop in pairwise(starts):
        groups[request.by_luck(int(lucks[order[start]]))[1]].append(runs[start:stop])
    return [(seen, joined(parts)) for seen, parts in groups.items()]


def joined(parts: list[Runs]) -> Runs:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _codes(request: Request, keys: Keys) -> Codes:
    """A number for each run, equal only where the answers are sure to be."""
    match request:
        case RollRequest(
            dice=Dice(plain=(int() as size, range() as faces, _)), readings=("total",)
        ):
            total = sum(
                (luck.below(keys, len(faces), die) for die in range(size)), np.zeros_like(keys)
            )
            return _narrowed(total, size * len(faces))
        case RollRequest(dice=dice) if (sides := _fixed_dice(dice)) and prod(sides) < 2**63:
            code = np.zeros_like(keys)
            for die, count in enumerate(sides):
                code = code * count + luck.below(keys, count, die)
            return _narrowed(code, prod(sides))
        case ChanceRequest(lottery=odds) | ChoiceRequest(policy=Lottery() as odds):
            ends = np.array(odds.thresholds, dtype=np.uint64)
            return _narrowed(np.searchsorted(ends, luck.mix(keys), side="right"), len(ends))
        case DrawRequest():
            return _drawn(request, keys)
    return keys


def _narrowed(codes: Codes, highest: int) -> Codes:
    """NumPy sorts small types in linear time."""
    return codes.astype(np.min_scalar_type(highest))


def _fixed_dice(dice: Dice) -> list[int] | None:
    """The sides of each die, if which dice are thrown does not depend on what they show."""
    sides: list[int] = []
    for node in walk(dice.tree):
        if isinstance(node, If) or (
            isinstance(node, Chain) and SETTLED_BY.keys() & dict(node.rest)
        ):
            return None
        if isinstance(node, Pool):
            throws_more = any(modifier.kind in THROWS_AGAIN for modifier in node.modifiers)
            if throws_more or isinstance(node.faces, Node) or not isinstance(node.size, Number):
                return None
            sides += [len(node.faces)] * int(node.size.value)
    return sides


def _drawn(request: DrawRequest, keys: Keys) -> Codes:
    pile = set(request.pile)
    in_pile = np.array([card in pile for card in request.deck.cards])
    picks = np.zeros_like(keys)
    missed, attempt = np.arange(len(keys)), 0
    while len(missed):
        picks[missed] = luck.below(keys[missed], len(in_pile), 0, attempt)
        missed, attempt = missed[~in_pile[picks[missed]]], attempt + 1
    return _narrowed(picks, len(in_pile))
