"""Every name that a scenario's expressions and entries can use."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import count, islice, takewhile
from typing import Any, Protocol

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.spelling import normalised
from forklore.sim.engine.core.actions import ROLES, Action, home_of
from forklore.sim.engine.core.facts import (
    NUMBER,
    PERSON,
    TEXT,
    Fact,
    Gauge,
    Kind,
    Trait,
    cell_name,
    member_of,
)
from forklore.sim.engine.core.system import System
from forklore.sim.engine.core.world import CAST, Rules
from forklore.sim.engine.language.warn.texts import Texts


class NamedRules(Rules, Protocol):
    """Rules as formulas and entries see them."""

    systems: list[System[Any, Any]]
    names: "Names"

    def numbers(self, table: str = "", /) -> Mapping[str, int | Fraction]:
        """The settings that an expression can read: at least all those of this table."""

    @property
    def dice(self) -> Mapping[str, Any]:
        """The settings that an expression can roll, each a `Formula`."""

    @property
    def can_end_early(self) -> bool:
        """Whether the campaign has an `until`, which can end a script in the middle."""

    def action(self, name: str) -> Action: ...

    @property
    def arguments(self) -> Callable[..., Any]:
        """The class `Arguments`. It checks formulas, so the checker cannot import it."""


class Names:
    """Keys are folded. `read` has the last part of each name that the scenario was seen to use."""

    def __init__(self, rules: NamedRules) -> None:
        self._rules = rules
        self.gauges: dict[str, Gauge] = {}
        self.traits: dict[str, Trait] = {}
        self.facts: dict[tuple[Kind | None, str], Fact] = {}
        self.actions: dict[str, list[tuple[str, Action]]] = defaultdict(list)
        self.read: set[str] = set()
        self.texts = Texts()

    @cached_property
    def characters(self) -> dict[str, str]:
        return {fold(actor): actor for actor in self._rules.cast.starting(self._rules)}

    def fact(self, of: Kind | None, key: str) -> Fact | None:
        """A scenario's own stat or metric wins over a built-in fact, such as `x.side`."""
        fact = self.facts.get((of, key))
        number = self.traits.get(key) if of == PERSON else None if of else self.gauges.get(key)
        if number is None or (fact and fact.change):
            return fact
        return Fact(number.name, NUMBER, number.read, number.help, of)

    @cached_property
    def action_spellings(self) -> dict[str, str]:
        """Each action's name, by the way that a script spells it."""
        return {fold(name): name for name in self.actions}

    def built_in(self, action: str) -> dict[str, Action]:
        """By system. `system.name` reaches one even if the scenario has its own of that name."""
        return self._built_in.get(action, {})

    @cached_property
    def _built_in(self) -> dict[str, dict[str, Action]]:
        found = defaultdict[str, dict[str, Action]](dict)
        for system in self._rules.systems:
            for action in system.actions:
                found[action.name][system.name] = action
        return found

    def row(self, of: Kind | None, key: str) -> list[Fact]:
        """The facts `KEY[1]`, `KEY[2]` and so on, if there are any."""
        cells = (self.fact(of, cell_name(key, index)) for index in count(1))
        return list(filter(None, takewhile(bool, cells)))

    @cached_property
    def stats(self) -> dict[str, Fact]:
        """Those of characters that are numbers or dice."""
        listed = (fold(name) for one in self._rules.settings[CAST].values() for name in one.stats)
        facts = {key: self.fact(PERSON, key) for key in dict.fromkeys(listed)}
        return {key: fact for key, fact in facts.items() if fact and not member_of(fact.kind)}

    @property
    def meaningful(self) -> set[str]:
        """The texts that name something: a side, a kind, a suit, a card, a counter or a condition."""
        texts = (fact for fact in self.facts.values() if fact.kind == TEXT)
        held = {fact.name for fact in self.facts.values() if fact.of == PERSON}
        return {one for fact in texts for one in fact.choices} | held

    def system_of(self, action: Action) -> str:
        homes = dict(self.actions[action.name]) | self.built_in(action.name)
        return next(name for name, one in homes.items() if one is action)

    def spelt(self, text: str) -> str:
        """As the scenario spells it, if it is a side, a kind or a suit in other letter case."""
        spellings = self._choices.get(normalised(text), ())
        return next(iter(spellings)) if len(spellings) == 1 else text

    @cached_property
    def _choices(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for choice in (one for fact in self.facts.values() for one in fact.choices):
            found[normalised(choice)].add(choice)
        return found

    def at_hand(self, key: str, place: str) -> Kind | None:
        """The kind of what a system gives the formula at this place, such as `roll.total`."""
        for system in self._rules.systems:
            if system.locals.is_set and (kind := system.locals.run(self._rules, key, place)):
                return kind
        return None

    def action_at(self, place: str) -> Action | None:
        """The scenario's own action that a place is in."""
        home = home_of(place)
        found = (one for _, one in self.actions.get(home.key, ())) if home else ()
        return next((one for one in found if one.tables), None)

    def all_at_hand(self, place: str) -> list[str]:
        systems = self._rules.systems
        return [name for one in systems for name in one.lists_locals.run(self._rules, place)]

    def names_of(self, of: Kind | None) -> list[str]:
        numbers = self.traits if of == PERSON else {} if of else self.gauges
        facts = (
            fact.name for fact in self.facts.values() if fact.of == of and "@" not in fact.name
        )
        return [*(number.name for number in numbers.values()), *facts]

    def all(self) -> Iterator[str]:
        yield from self.names_of(None)
        people = [*ROLES, *(f"{CAST}.{actor}" for actor in islice(self.characters.values(), 50))]
        yield from people
        yield from (f"{who}.{name}" for who in people for name in self.names_of(PERSON))
        yield from self._rules.numbers()
        yield from self._rules.dice
