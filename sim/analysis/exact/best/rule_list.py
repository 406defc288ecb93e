"""Merging cases that are settled alike into a short list of rules, of which the first that fits holds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from forklore.sim.analysis.exact.markov.equations import Flags, Numbers, Reals

_MOST_RULES = 10
_MOST_TESTS = 3


class Test(NamedTuple):
    """A column's value lies from `low` to `high`."""

    column: int
    low: float
    high: float


class Rule(NamedTuple):
    """It `fits` the cases in which its option is open, and all of its tests hold."""

    option: int
    tests: tuple[Test, ...]
    fits: Flags


def merged(
    columns: list[Reals], is_open: Flags, taken: Numbers, weights: Reals
) -> tuple[list[Rule], Numbers]:
    """The rules, and the number of the one that settles each case; for none, one past the last.

    Each new rule goes on top, and is the exception that puts the most right.
    """
    ranked = [np.unique(column, return_inverse=True) for column in columns]
    rules: list[Rule] = []
    is_right = np.zeros(len(taken), dtype=bool)
    while len(rules) < _MOST_RULES and not is_right.all():
        most, best = 0.0, None
        missed = np.bincount(taken, weights * ~is_right)
        for option in np.argsort(-missed, kind="stable")[:_MOST_RULES].tolist():
            mends = weights * ((taken == option) & ~is_right)
            mars = weights * ((taken != option) & is_right)
            for rule in _narrowing(Rule(option, (), is_open[option]), ranked, mends, mars):
                if (gain := mends[rule.fits].sum() - mars[rule.fits].sum()) > most:
                    most, best = gain, rule
        if best is None:
            break
        is_right = np.where(best.fits, taken == best.option, is_right)
        rules = [best, *rules]
        settled_by = _settling(rules)
        rules = [rule for number, rule in enumerate(rules) if number in settled_by]
    return rules, _settling(rules)


def _settling(rules: list[Rule]) -> Numbers:
    return np.select([rule.fits for rule in rules], list(range(len(rules))), len(rules))


def _narrowing(
    rule: Rule, ranked: list[tuple[Reals, Numbers]], mends: Reals, mars: Reals
) -> Iterator[Rule]:
    """The rule with more and more tests, each keeping much that it mends and little that it mars."""
    yield rule
    for _ in range(2 * _MOST_TESTS):
        good, bad = mends * rule.fits, mars * rule.fits
        if not good.any() or not bad.any():
            return
        tested = {test.column for test in rule.tests}
        found = [
            (*_cut(ranks, good, bad), column)
            for column, (_, ranks) in enumerate(ranked)
            if column in tested or len(tested) < _MOST_TESTS
        ]
        if not found:
            return
        _, rank, is_least, column = max(found, key=lambda cut: round(cut[0] / good.sum(), 12))
        values, ranks = ranked[column]
        tests = {test.column: test for test in rule.tests}
        test = tests.get(column, Test(column, -np.inf, np.inf))
        fits = rule.fits & (ranks >= rank if is_least else ranks <= rank)
        if (fits == rule.fits).all():
            return
        tests[column] = (
            test._replace(low=values[rank]) if is_least else test._replace(high=values[rank])
        )
        rule = Rule(rule.option, tuple(tests.values()), fits)
        yield rule


def _cut(ranks: Numbers, mends: Reals, mars: Reals) -> tuple[float, int, bool]:
    """The best cut's merit, its rank, and whether that is the least kept."""
    cuts, good, bad = [], np.bincount(ranks, mends), np.bincount(ranks, mars)
    for is_least, step in ((True, -1), (False, 1)):
        kept, spoilt = np.cumsum(good[::step]), np.cumsum(bad[::step])
        purity = np.divide(kept, kept + spoilt, out=np.zeros(len(kept)), where=kept > 0)
        merits = kept * np.log(np.where(kept > 0, purity / purity[-1], 1))
        # Of equal cuts the tightest, so that the number given is one at which the option is taken.
        at = int(np.argmax(np.where(good[::step] > 0, merits, -np.inf)))
        cuts.append((float(merits[at]), len(kept) - 1 - at if is_least else at, is_least))
    return max(cuts, key=lambda cut: cut[0])
