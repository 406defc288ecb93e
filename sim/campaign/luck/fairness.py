"""The tests of a die's fairness. Each gives the chance that a fair one would look as odd."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from math import sqrt
from typing import NamedTuple, TypeAlias

from forklore.sim.campaign.luck.distributions import Distribution, distribution
from forklore.sim.campaign.luck.p_values import Throws, at_least, g_test, runs_test
from forklore.sim.campaign.luck.tally import Tally

FEWEST = 10
"""Fewer throws than this are put to no test."""

_SORTED = 0.001

Scoring: TypeAlias = Callable[[Distribution], Sequence[float]]
"""What each bar of a die counts for."""


class Finding(NamedTuple):
    """`chance` takes the record as it is. `at_best` gives each missing face its most innocent value,
    since people are likelier to write some faces down than others.
    """

    what: str
    chance: float
    at_best: float


def findings(tally: Tally, lost: int) -> list[Finding]:
    """A die's tests; none if it cannot be tested. `lost` rolls of unknown dice may have been this one's."""
    if tally.is_complete and tally.sure >= FEWEST:
        return list(_all_tests(tally))
    if tally.seen.total() >= FEWEST and tally.are_few(tally.missing + lost):
        return [_pooled_test(tally, tally.missing + lost)]
    return []


def z_of(tallies: Sequence[Tally], as_luck: bool = False) -> float:
    size = sum(times for *_, times in _sure(tallies, as_luck))
    return _total(tallies, _scores, as_luck) / sqrt(size)


def sum_test(
    tallies: Sequence[Tally],
    high: str,
    low: str,
    scoring: Scoring | None = None,
    as_luck: bool = False,
) -> Finding:
    """Whether some dice together scored more or less than fair ones do.

    `as_luck`, a face scores the other way wherever a low one was wanted.
    """
    scoring = scoring or _scores
    thrown: Counter[tuple[Distribution, int]] = Counter()
    for fair, sign, _, times in _sure(tallies, as_luck):
        thrown[fair, sign] += times
    total = _total(tallies, scoring, as_luck)
    throws = [
        Throws(times, [sign * score for score in scoring(fair)], fair.chances)
        for (fair, sign), times in thrown.items()
    ]
    plain = ((tally.missing, distribution(tally.faces)) for tally in tallies if tally.missing)
    missing = [Throws(times, scoring(fair), fair.chances) for times, fair in plain]
    expected = sum(n * v * p for n, *rest in throws for v, p in zip(*rest, strict=True))
    is_high = total > expected
    if not is_high:
        total = -total
        throws, missing = ([one.negated() for one in some] for some in (throws, missing))
    chance = at_best = 2 * at_least(total, throws)
    if missing:
        least = total + sum(one.times * min(one.values) for one in missing)
        at_best = 2 * at_least(least, throws + missing)
    return Finding(high if is_high else low, min(chance, 1), min(at_best, 1))


def _all_tests(tally: Tally) -> Iterator[Finding]:
    yield sum_test([tally], "it rolls too high", "it rolls too low")
    bars = distribution(tally.faces).bars
    # With two faces, the count of either says no more than the mean does.
    for bar in (len(bars) - 1, 0) if len(bars) > 2 else ():
        yield _face_test(tally, bar)
    if len(bars) > 2:
        yield _evenness_test(tally)
    yield _order_test(tally)


def _face_test(tally: Tally, bar: int) -> Finding:
    first, last = distribution(tally.faces).bars[bar]
    face = first if first == last else f"{first} to {last}"

    def hits(fair: Distribution) -> list[int]:
        return [int(at == bar) for at in range(len(fair.bars))]

    return sum_test([tally], f"it shows {face} too often", f"it shows {face} too seldom", hits)


def _evenness_test(tally: Tally) -> Finding:
    size = len(distribution(tally.faces).bars)
    counts, odds = [0] * size, Counter[Distribution]()
    for fair, face, times in tally.each(sure_only=True):
        counts[fair.bar(face)] += times
        odds[fair] += times
    sure = odds.total()
    chances = [sum(n * fair.chances[bar] for fair, n in odds.items()) / sure for bar in range(size)]
    chance, at_best = (g_test(counts, chances, missing) for missing in (0, tally.missing))
    return Finding("some faces come up far more than others", chance, at_best)


def _pooled_test(tally: Tally, missing: int) -> Finding:
    """A test that advantage cannot upset: it pools 20 with 1, 19 with 2, and so on.

    Advantage gives the one exactly what it takes from the other.
    """
    fair = distribution(tally.faces)
    last = len(fair.bars) - 1
    counts, chances = [0] * (last // 2 + 1), [0.0] * (last // 2 + 1)
    for bar, chance in enumerate(fair.chances):
        chances[min(bar, last - bar)] += chance
    for _, face, times in tally.each():
        bar = fair.bar(face)
        counts[min(bar, last - bar)] += times
    what = "with advantage or without, such a die would not show these faces"
    return Finding(what, g_test(counts, chances), g_test(counts, chances, missing))


def seems_sorted(tally: Tally) -> bool:
    return tally.from_a_sheet and _runs(tally)[0] < _SORTED


def _runs(tally: Tally) -> tuple[float, float]:
    """The chances of so few runs, and of so many."""
    runs = sum(1 for _ in groupby(filter(None, tally.order)))
    return runs_test(runs, tally.order.count(1), tally.order.count(-1))


def _order_test(tally: Tally) -> Finding:
    """A runs test. It is conditional on the rolls that there are, so missing ones cannot bias it."""
    few, many = _runs(tally)
    few = 1 if tally.from_a_sheet else few  # sorting a sheet is no fault of the die
    what = "highs and lows take turns" if many < few else "highs and lows clump, as if sorted"
    chance = min(1, 2 * few, 2 * many)
    return Finding(what, chance, chance)


def _scores(fair: Distribution) -> Sequence[float]:
    return fair.scores


def _total(tallies: Sequence[Tally], scoring: Scoring, as_luck: bool) -> float:
    seen = _sure(tallies, as_luck)
    return sum(sign * times * scoring(fair)[fair.bar(face)] for fair, sign, face, times in seen)


def _sure(tallies: Sequence[Tally], as_luck: bool) -> Iterator[tuple[Distribution, int, int, int]]:
    """Each face that can be judged: its law, its sign, itself, and how often it came up."""
    for tally in tallies:
        for (_, kept, face, sign), times in tally.seen.items():
            if kept != "unknown" and (sign or not as_luck):
                yield distribution(tally.faces, kept), sign if as_luck else 1, face, times
