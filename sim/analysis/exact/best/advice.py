"""Best play as a few lines for each choice, in the table's words."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.exact.best.knowledge import LOCAL, Knowledge, is_of_a_loop
from forklore.sim.analysis.exact.best.policy import Advice, Line
from forklore.sim.analysis.exact.best.rule_list import Test, merged
from forklore.sim.analysis.exact.markov.equations import Reals
from forklore.sim.engine.core.facts import CARD, PERSON
from forklore.sim.engine.core.story import listed
from forklore.sim.engine.core.world import CLOCK, World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play import paths

_MOST_CASES = 20_000


class Case(NamedTuple):
    """A choice that comes up so many `times` in a game, and the number of the option taken."""

    knowledge: Knowledge
    option: int
    times: float


class _Feature(NamedTuple):
    """Something to go by. It is a number, or else whether `name` is what the `claim` says."""

    name: str
    claim: str = ""
    may_be_secret: bool = False


def advise(cases: list[Case], start: World) -> tuple[tuple[Advice, ...], list[str]]:
    """Also the locals and counters that the lines go by, which a designer may mean to be secret."""
    asked: dict[tuple[str, str | None], list[Case]] = defaultdict(list)
    for case in cases:
        asked[case.knowledge.question.purpose, case.knowledge.question.actor].append(case)
    read: dict[str, None] = {}
    return tuple([_advice(alike, start, read) for alike in asked.values()]), list(read)


def _advice(cases: list[Case], start: World, names_read: dict[str, None]) -> Advice:
    times = np.array([case.times for case in cases])
    times /= times.sum()
    if is_sampled := len(cases) > _MOST_CASES:
        drawn = np.random.default_rng(0).multinomial(_MOST_CASES, times)
        cases, times = [cases[at] for at in np.flatnonzero(drawn)], drawn[drawn > 0] / _MOST_CASES
    questions = [case.knowledge.question for case in cases]
    options = list(dict.fromkeys(option for one in questions for option in one.options))
    is_open = np.array([[option in one.options for one in questions] for option in options])
    taken = np.array(
        [options.index(case.knowledge.question.options[case.option]) for case in cases]
    )
    columns: dict[_Feature, Reals] = defaultdict(lambda: np.zeros(len(cases)))
    for at, case in enumerate(cases):
        for feature, value in _features(case.knowledge, case.knowledge.world(start)):
            columns[feature][at] = value
    features = [feature for feature, column in columns.items() if np.ptp(column)]
    rules, settled_by = merged([columns[feature] for feature in features], is_open, taken, times)
    lines = []
    for number, rule in enumerate(rules):
        used = [features[test.column] for test in rule.tests]
        words = [
            _in_words(test, feature, columns[feature])
            for test, feature in zip(rule.tests, used, strict=True)
        ]
        if not words and not rule.fits[settled_by >= number].all():
            words = ["it is open"]
        when = listed(words) if words else "otherwise" if number else "always"
        share = float(times[settled_by == number].sum())
        lines.append(Line(take=options[rule.option], when=when, share=share))
        names_read |= dict.fromkeys(feature.name for feature in used if feature.may_be_secret)
    is_right = np.array([*(rule.option for rule in rules), -1])[settled_by] == taken
    actor = questions[0].actor
    return Advice(
        purpose=questions[0].purpose,
        who=actor and cases[0].knowledge.world(start).name(actor),
        lines=tuple(lines),
        agrees=1 - float(times[~is_right].sum()),
        complete=bool(is_right.all()) and not is_sampled,
    )


def _features(knowledge: Knowledge, world: World) -> Iterator[tuple[_Feature, float]]:
    """From the plainest to the most obscure, since the first that will do is used."""
    rules = Rulebook.of(world)
    yield from _features_at_hand(knowledge, rules)
    for gauge in rules.names.gauges.values():
        if gauge.name not in rules.top_level.metrics and not _is_summary(gauge.name):
            yield from _read(gauge.name, gauge.read, world)
    hand, face = rules.names.fact(PERSON, "hand"), rules.names.fact(CARD, "name")
    for who in rules.cast.starting(rules):
        for trait in rules.names.traits.values():
            yield from _read(f"{world.name(who)}'s {trait.name}", trait.read, world, who)
        if hand and face and hand.private:
            for card in hand.read(world, who):
                yield _Feature(face.read(world, card), "in hand"), 1
    for system, whole in world.slices.items():
        if system != CLOCK:
            for path, number in paths.within(whole, (system,)):
                yield _Feature(".".join(map(str, path))), number


def _features_at_hand(knowledge: Knowledge, rules: Rulebook) -> Iterator[tuple[_Feature, float]]:
    site = rules.strategy.sites.get(knowledge.question.site)
    words = {one.name: word for word, one in site.variables.items()} if site else {}
    for name, value in knowledge.at_hand:
        local, dot, reading = name.partition(".")
        if local in words and reading not in ("text", "kept"):
            word = words[local] + dot + (f"count({reading})" if reading.isdecimal() else reading)
            yield from _at_hand(word, value, may_be_secret=not is_of_a_loop(name))
        elif not name.startswith(LOCAL):
            yield from _at_hand(name, value, may_be_secret=False)


def _is_summary(gauge: str) -> bool:
    """It says no more than a plainer name does."""
    return gauge.startswith("sides.") or gauge in ("days", "finished")


def _read(
    name: str, read: Callable[..., Any], *arguments: object
) -> Iterator[tuple[_Feature, float]]:
    with suppress(ForkloreError):  # it may have no value before the end
        word = name.removeprefix("counters.")
        yield _Feature(word, may_be_secret=word != name), float(read(*arguments))


def _at_hand(word: str, value: object, may_be_secret: bool) -> Iterator[tuple[_Feature, float]]:
    if isinstance(value, int):
        yield _Feature(word, may_be_secret=may_be_secret), value
    elif isinstance(value, str):
        yield _Feature(word, value, may_be_secret), 1
    elif isinstance(value, tuple):
        for at, member in enumerate(value, 1):
            yield from _at_hand(f"{word}[{at}]", member, may_be_secret)


def _in_words(test: Test, feature: _Feature, column: Reals) -> str:
    if feature.claim:
        return f"{feature.name} is {'' if test.low > 0 else 'not '}{feature.claim}"
    low, high = max(test.low, column.min()), min(test.high, column.max())
    if low == high and (len(np.unique(column)) == 2 or test.low == test.high):
        return f"{feature.name} is {low:.15g}"
    if test.low == -np.inf:
        return f"{feature.name} is {high:.15g} or less"
    if test.high == np.inf:
        return f"{feature.name} is {low:.15g} or more"
    return f"{feature.name} is {low:.15g} to {high:.15g}"
