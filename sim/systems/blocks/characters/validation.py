"""What is wrong with the characters' tables, or likely to be: their keys, sides and stats."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from operator import gt, lt
from typing import Any

from forklore.events.errors import suggest
from forklore.sim.dice.syntax import walk
from forklore.sim.engine.config.paths import fold, texts_in, value_at
from forklore.sim.engine.config.spelling import edit_distance, is_near, normalised, one_spelling
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import PERSON, TEXT, list_of
from forklore.sim.engine.core.story import listed
from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import Problem, Rulebook, Rules
from forklore.sim.engine.language.formulas import Stat
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.loading.inheritance.templates import UNREAD
from forklore.sim.systems.blocks.characters.state import Character, characters, list_stats

MAX_CHARACTERS = 10_000
_MOST_COMPARED = 200


@characters.respells
def _respell(table: Any, before: Mapping[str, Any]) -> None:
    sheets = [one for one in table.values() if isinstance(one, dict)]
    named = [one for one in sheets if isinstance(one.get("side"), str)]
    known = [one["side"] for one in before.values() if isinstance(one.get("side"), str)]
    known += [Character().side] * any("side" not in one and "like" not in one for one in sheets)
    spellings = one_spelling((one["side"] for one in named), known)
    for one in named:
        one["side"] = spellings[one["side"]]


@characters.checks
def _check(rules: Rules) -> Iterator[Problem]:
    table = characters.settings(rules)
    if sum(one.count or 1 for one in table.values()) > MAX_CHARACTERS:
        yield Problem("characters", f"a scenario is limited to {MAX_CHARACTERS:,} characters")
    for key, one in table.items():
        kind, _, number = key.rpartition("_")
        if number.isdecimal() and kind in table and table[kind].count is not None:
            yield Problem(f"characters.{key}", f"this key belongs to one of the kind '{kind}'")
        if {key, one.side} & {"actor", "target"}:
            yield Problem(
                f"characters.{key}", "'actor' and 'target' cannot name a character or a side"
            )
        if one.side in table and table[one.side].count is None:
            yield Problem(
                f"characters.{key}.side", f"'{one.side}' is a character; name the side apart"
            )
    yield from _check_stats(rules)
    yield from _check_expected(Rulebook.of(rules))
    yield from (problem for problem, is_likely in _alike(Rulebook.of(rules)) if is_likely)


@characters.warns
def _warnings(rules: Rules) -> Iterator[Problem]:
    yield from (problem for problem, _ in _alike(Rulebook.of(rules)))
    yield from _sideless(Rulebook.of(rules))
    yield from _unread_stats(rules)


def _alike(rules: Rulebook) -> Iterator[tuple[Problem, bool]]:
    """Each side that is spelt nearly as another, unless the rules name both of them."""
    places = {one.side: f"characters.{key}.side" for key, one in characters.settings(rules).items()}
    named = _named(rules)
    for pair in combinations([*places][:_MOST_COMPARED], 2):
        meant, odd = sorted(pair, key=lambda side: normalised(side) not in named)
        a, b = normalised(meant), normalised(odd)
        if b in named or not is_near(odd, meant):
            continue
        rhymes = len(a) == len(b) and a[0] != b[0]  # cats and rats, north and south
        is_new = rules.languages.at(places[odd]) > FIRST
        cause = (
            f"'{odd}' would be a side of its own; did you mean '{meant}'? If they are two sides, "
            "make their names less alike, or name both in the rules"
        )
        yield (
            Problem(places[odd], cause),
            is_new and not rhymes and (a in named or edit_distance(a, b) < 2),
        )


def _sideless(rules: Rulebook) -> Iterator[Problem]:
    """Each character who is everyone's enemy, on a side that is unknown to the rules."""
    table, default, named = characters.settings(rules), Character().side, _named(rules)
    every = dict.fromkeys(one.side for one in table.values())
    sides = [side for side in every if normalised(side) in named]
    if len(sides) < 2 or not named & {"allies", "enemies"}:
        return
    for key, one in table.items():
        if one.side not in sides and not any(is_near(one.side, side) for side in sides):
            mend = "give its side" if one.side == default else "no rule names that side"
            cause = f"it is on the side '{one.side}', an enemy of {listed(sides)} alike; {mend}"
            yield Problem(f"characters.{key}", cause)


def _named(rules: Rulebook) -> set[str]:
    """The first word of each name that the rules read, which for a side's is the side."""
    return {name.removeprefix("sides.").partition(".")[0] for name in rules.names.read}


@kept_with_rules
def stats_read(rules: Rules) -> set[str]:
    """A system's code reads the stats that its settings or an entry name, so any text counts."""
    return Rulebook.of(rules).names.read | set(map(fold, {*texts_in(rules.data)}))


def _unread_stats(rules: Rules) -> Iterator[Problem]:
    read = stats_read(rules)
    unwritten = {*rules.stat_additions, *Rulebook.of(rules).templates.blank_stats}
    table = characters.settings(rules)
    used = [name for one in table.values() for name in one.stats if fold(name) in read]
    for kind, one in table.items():
        for name in one.stats:
            if fold(name) not in read and name not in unwritten:
                hint = suggest(name, [*used, *Rulebook.of(rules).names.traits.keys() & read])
                cause = UNREAD + hint * ("did you mean" in hint)
                yield Problem(f"characters.{kind}.stats.{name}", cause)


def _check_stats(rules: Rules) -> Iterator[Problem]:
    table, lists, names = characters.settings(rules), list_stats(rules), Rulebook.of(rules).names
    readable = {"level", "side", "kind", *(name for one in table.values() for name in one.stats)}
    for kind, one in table.items():
        place = f"characters.{kind}.stats"
        yield from _check_formulas(place, one.stats, readable)
        for name in (name for name in one.stats if name in lists):
            fact = names.fact(PERSON, fold(name))
            if not isinstance(one.stats[name], tuple):
                yield Problem(
                    f"{place}.{name}", "others have this stat as a list, so it must be one here too"
                )
            elif not fact or fact.kind != list_of(TEXT):
                yield Problem(f"{place}.{name}", f"characters already have a '{name}'; rename one")


def _check_expected(rules: Rulebook) -> Iterator[Problem]:
    written = rules.templates.whole("characters")  # without the blanks that loading fills in
    for kind, one in characters.settings(rules).items():
        for name, expected in one.expects.items():
            place, stat = f"characters.{kind}.stats", value_at(written[kind], f"stats.{name}")
            about = expected.about and f" ({expected.about})"
            if stat is None and expected.required:
                cause = f"it needs '{name}'{about}; give a stat or a column of that name"
                yield Problem(place, cause)
            for end, is_beyond in (("min", lt), ("max", gt)):
                limit = getattr(expected, end)
                if isinstance(stat, int) and limit is not None and is_beyond(stat, limit):
                    setting = rules.templates.home(f"characters.{kind}.expects.{name}.{end}")
                    cause = f"{stat} cannot be '{name}'{about}, since {setting} is {limit}"
                    yield Problem(f"{place}.{name}", cause)


def _check_formulas(
    place: str, stats: Mapping[str, object], readable: set[str]
) -> Iterator[Problem]:
    uses = {}
    for name, stat in stats.items():
        if isinstance(stat, Stat) and not stat.rolls and hasattr(stat, "form"):
            reads = [node for node in walk(stat.form) if isinstance(node, form.Read)]
            uses[name] = [one.fact.name for one in reads]
            for other in reads:
                if other.owner != form.ACTOR or other.fact.name not in readable:
                    cause = "a stat's formula can read only numbers, and their own level and stats"
                    yield Problem(f"{place}.{name}", f"{cause}, not '{other.fact.name}'")
                    break
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        yield Problem(
            f"{place}.{circle[0]}", f"these stats depend on each other: {' -> '.join(circle)}"
        )
