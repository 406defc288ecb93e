"""The numbers that a chooser can see at a choice. A strategy is made of these and no others."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forklore.events.errors import ForkloreError
from forklore.sim.dice.syntax import Node, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import CARD, FOUND, NUMBER, PERSON, ROLL, Kind, member_of
from forklore.sim.engine.core.watch import is_in_a_rule
from forklore.sim.engine.core.world import CAST, View
from forklore.sim.engine.language.interpret.expressions import evaluator
from forklore.sim.engine.language.parse.tree import Mistake
from forklore.sim.engine.language.strategy.sight import peeks, secrets_of
from forklore.sim.engine.language.strategy.sites import Site
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.playtests.search.strategy import Feature
from forklore.sim.systems.blocks.actions import tables_of
from forklore.sim.systems.blocks.counters.state import each_counter, spoken

FAILED = inf
"""Stands for a value that could not be worked out, as NaN does for one whose guard fails."""

_MOST_GAUGES = 100
_FEW = 6
_ROLES = {"actor": "the actor", "target": "the target"}
_SUMMARIES = {"sum": "the total", "max": "the highest", "min": "the lowest"}


class VisibleFeatures:
    """A site's features, less any that read a `hidden` name. `is_blind` hides the options too."""

    def __init__(self, site: Site, hidden: tuple[str, ...]) -> None:
        self._site, self._secrets = site, secrets_of(site.rules, site.place)
        self.features: list[Feature] = []
        self._readers: list[tuple[Any, bool]] = []
        self.is_blind = bool(site.member and self._peeks(site.member))
        self.habit_peeks = any(self._peeks(one) or _reads(one, site, hidden) for one in site.habits)
        for feature in sorted(dict.fromkeys(_Names(site).features()), key=lambda one: one.cost):
            with suppress(Mistake):
                node = site.checked(feature.text, suggests=False)
                if not (self._peeks(node) or any(mentions(feature, name) for name in hidden)):
                    guards = [
                        evaluator(site.checked(one, True, suggests=False)) for one in feature.guards
                    ]
                    self.features.append(feature)
                    self._readers.append(((evaluator(node), guards), self._may_differ(node)))

    def read(self, view: View, options: Sequence[dict[str, Any]]) -> NDArray[np.float32]:
        """A row for each option, given what is known with it, and a column for each feature."""
        values = np.empty((len(options), len(self.features)), np.float32)
        for at, (reader, may_differ) in enumerate(self._readers):
            some = options if may_differ else options[:1]
            values[:, at] = [_value(view, known, *reader) for known in some]
        return values

    def _peeks(self, node: Node) -> bool:
        return peeks(node, self._site.rules, self._secrets, self._site.chooser)

    def _may_differ(self, node: Node) -> bool:
        named = (one for one in walk(node) if isinstance(one, form.Local | form.AtHand))
        member = self._site.member
        return any(one == member or not self._site.nth for one in named)


features_at = lru_cache(maxsize=256)(VisibleFeatures)


def mentions(feature: Feature, name: str) -> bool:
    return bool(re.search(rf"\b{re.escape(fold(name))}\b", feature.text))


def may_be_secret(site: Site) -> list[str]:
    """What only the designer can know to be out of sight: locals, arguments and counters."""
    settings, member = Rulebook.of(site.rules).settings, site.member and site.member.name
    own = (name for name, one in site.variables.items() if one.name != member and site.nth)
    taken = (name for _, action in tables_of(site.rules) for name in action.takes)
    names = (*own, "roll", *taken, *settings.get("counters", {}))
    return [name for name in dict.fromkeys(map(fold, names)) if name != "passes_left"]


def _reads(node: Node, site: Site, names: Sequence[str]) -> bool:
    folded = set(map(fold, names))
    variables = {one.name for name, one in site.variables.items() if name in folded}
    return any(
        (isinstance(part, form.Local) and part.name.partition(".")[0] in variables)
        or (isinstance(part, form.AtHand) and not folded.isdisjoint(part.name.split(".")))
        or (isinstance(part, form.Read) and fold(part.fact.name).rpartition(".")[2] in folded)
        for part in walk(node)
    )


def _value(view: View, known: dict[str, Any], read: Any, guards: list[Any]) -> float:
    try:
        return float(read(view, known)) if all(holds(view, known) for holds in guards) else nan
    except (ForkloreError, KeyError, TypeError):  # a name that the rules have no more use for
        return FAILED


class _Names:
    """Offers more than a site has. What does not check there is dropped."""

    def __init__(self, site: Site) -> None:
        self._site, self._rules = site, Rulebook.of(site.rules)
        self._names = self._rules.names
        self._counters = {fold(key): spoken(self._rules, key) for key in each_counter(self._rules)}
        self._personal = [key for key in self._counters if key in self._names.traits]

    def features(self) -> Iterator[Feature]:
        site, member = self._site, self._site.member and self._site.member.name
        for name, variable in site.variables.items():
            guards = () if variable.name == member else (name,)
            noun = site.meanings.get(name) or ("the number" if not site.nth else _spaced(name))
            yield from self._of_value(name, noun, variable.kind or "", guards)
        chooser = site.chooser.name
        for role, noun in (_ROLES | {chooser: "the chooser"}).items():
            guards = () if role in (member, chooser) else (role,)
            yield from self._of_person(role, f"the {role}" if role == member else noun, guards)
        yield from self._making_up()
        yield from self._at_hand()
        yield from self._of_world()
        if member != "actor":
            yield from self._of_list(f"{chooser}.hand", "the chooser's hand", CARD)
            yield from self._of_list(f"{chooser}.enemies", "the enemies", PERSON)
            yield from self._of_list(f"{chooser}.allies", "the allies", PERSON)

    def _of_value(
        self, name: str, noun: str, kind: Kind, guards: tuple[str, ...]
    ) -> Iterator[Feature]:
        if kind in (NUMBER, ROLL, FOUND):
            yield Feature(name, noun, guards=guards if kind == FOUND else ())
        if kind == ROLL:
            yield Feature(f"{name}.natural", "natural roll", noun, cost=1)
            yield from self._of_list(name, f"the dice of {noun}", NUMBER)
            for face in range(1, _FEW + 1):
                yield Feature(f"{name}.count({face})", f"the number of {face}s in {noun}", cost=1)
        elif kind == PERSON:
            yield from self._of_person(name, noun, guards)
        elif kind == CARD:
            yield from self._of_card(name, noun, guards)
        elif each := member_of(kind):
            yield from self._of_list(name, noun, each)

    def _of_person(self, name: str, who: str, guards: tuple[str, ...]) -> Iterator[Feature]:
        for key in self._names.traits:
            if key in ("standing", "alive"):
                yield Feature(f"{name}.{key}", key, who, "yes or no", guards, 1)
            elif key in self._counters:
                yield Feature(f"{name}.{key}", self._counters[key], who, "counter", guards)
            else:
                yield Feature(f"{name}.{key}", _spaced(key), who, "number", guards, 1)
        yield from self._of_text(name, who, PERSON, "kind", guards)
        yield from self._of_text(name, who, PERSON, "side", guards)
        held = f"count(held in {name}.hand)"
        yield Feature(held, "cards", who, "counter", guards, 1)

    def _of_card(self, name: str, noun: str, guards: tuple[str, ...]) -> Iterator[Feature]:
        for key in self._card_numbers():
            yield Feature(f"{name}.{key}", _spaced(key), noun, "number", guards)
        yield from self._of_text(name, noun, CARD, "suit", guards)
        yield from self._of_text(name, noun, CARD, "name", guards)

    def _of_text(
        self, name: str, owner: str, kind: Kind, key: str, guards: tuple[str, ...]
    ) -> Iterator[Feature]:
        fact = self._names.facts.get((kind, key))
        for word in islice(fact.choices, 4 * _FEW) if fact else ():
            yield Feature(f'{name}.{key} == "{word}"', word, owner, "yes or no", guards, 1)

    def _of_list(self, name: str, noun: str, each: Kind) -> Iterator[Feature]:
        yield Feature(f"count(each in {name})", f"the number of {noun}", cost=1)
        keys = {NUMBER: [""], PERSON: self._personal, CARD: self._card_numbers()}.get(each, [])
        for key in keys:
            by, what = f" by each.{key}" * bool(key), self._counters.get(key) or _spaced(key)
            for how, words in _SUMMARIES.items():
                words = " ".join(filter(None, (words, what, "of", noun)))
                yield Feature(f"{how}(each in {name}{by})", words, cost=2)

    def _making_up(self) -> Iterator[Feature]:
        """Whether the option comes to a total, alone or with another, as when paying with cards."""
        site, kinds = self._site, {name: one.kind for name, one in self._site.variables.items()}
        if not (site.source and site.member):
            return
        member = next(name for name, one in site.variables.items() if one.name == site.member.name)
        stats = (key for one in self._rules.settings[CAST].values() for key in one.stats)
        keys = {NUMBER: [""], PERSON: [*map(fold, stats)], CARD: self._card_numbers()}
        totals = [name for name, kind in kinds.items() if kind in (NUMBER, ROLL) and name != member]
        totals += (f"counters.{key}" for key in self._counters if key not in self._personal)
        pairs = product(dict.fromkeys(keys.get(site.kind, ())), totals)
        for key, total in islice(pairs, 2 * _FEW):
            own, other = (f"{one}.{key}".rstrip(".") for one in (member, "other"))
            owner, noun = f"{member}'s {_spaced(key)}" if key else member, _spaced(total)
            yield Feature(f"{own} == {total}", f"exactly {noun}", owner, "yes or no")
            pair = f"other in {site.source} if other != {member} and {own} + {other} == {total}"
            text = f"({own} == {total} or any({pair}))"
            yield Feature(
                text, f"able to make up {noun}, alone or with another", owner, "yes or no"
            )

    def _at_hand(self) -> Iterator[Feature]:
        yield Feature("roll.total", "the roll")
        yield Feature("roll.natural", "the natural roll", cost=1)
        taken = dict.fromkeys(name for _, action in tables_of(self._rules) for name in action.takes)
        yield from (Feature(f"args.{fold(name)}", _spaced(name)) for name in taken)
        yield from self._of_card("card", "the card", ())
        place = self._site.place
        for name in self._names.all_at_hand(place) if is_in_a_rule(place) else ():
            kind, (_, _, last) = self._names.at_hand(name, place), name.rpartition(".")
            if name != self._site.chooser.name and not (kind == NUMBER and last in taken):
                yield from self._of_value(name, _spaced(last), kind or "", (name,))

    def _of_world(self) -> Iterator[Feature]:
        """A scenario's metrics are no part of the table, and a rate may have no value."""
        own = {*map(fold, self._rules.top_level.metrics), "days", "finished"}
        for key, gauge in islice(self._names.gauges.items(), _MOST_GAUGES):
            with suppress(ForkloreError):
                if key not in own and gauge.read(self._rules.start) is not None:
                    name = key.removeprefix("counters.")
                    if name in self._personal:
                        yield Feature(
                            key, f"the total of everyone's {self._counters[name]}", cost=2
                        )
                    else:
                        counter = self._counters.get(name)
                        yield Feature(key, counter or _gauge_words(key), cost=int(not counter))
        for key, who in (
            self._names.characters.items() if len(self._names.characters) <= _FEW else ()
        ):
            name = self._rules.start.name(who)
            for counter in self._personal:
                noun = self._counters[counter]
                yield Feature(f"characters.{key}.{counter}", noun, name, "counter", cost=1)

    def _card_numbers(self) -> list[str]:
        facts = self._names.facts.items()
        return [key for (of, key), fact in facts if of == CARD and fact.kind == NUMBER]


def _gauge_words(key: str) -> str:
    match key.split("."):
        case ["day"]:
            return "the day"
        case ["sides", side, "standing" | "alive" as how]:
            return f"the number of {side} {how}"
        case ["sides", side, what]:
            return f"the total {_spaced(what)} of {side}"
    return key


def _spaced(key: str) -> str:
    return re.sub("[_.-]", " ", key)
