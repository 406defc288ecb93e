"""Giving settings their places in a scenario, and checking the names in them."""

import re
from collections.abc import Callable, Collection, Mapping
from types import NoneType
from typing import Any

import attrs

from forklore.events.errors import suggest
from forklore.sim.engine.config.converter import BAD, structure_what_fits, unknown_key
from forklore.sim.engine.config.kinds import Custom, Field, fields_of, unwrap
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.problems import Problem, join
from forklore.sim.engine.config.settings import OneOf
from forklore.sim.engine.config.versions import Languages

_IDENTIFIER = re.compile(r"[^\W\d][\w-]{0,99}")


class Binder:
    """Collects `problems`, `warnings`, and the checks that must wait until all settings have been read.

    `things` has the place of each table of named things, and `named` each name that a setting gives.
    `inherited` gives the template's path for a table that characters share, which is settled once.
    """

    def __init__(self, languages: Languages) -> None:
        self.languages = languages
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []
        self.things: set[str] = set()
        self.named: set[str] = set()
        self.inherited: dict[str, str] = {}
        self._settled: set[str] = set()
        self._waiting: list[Callable[[Any], None]] = []

    def problem(self, place: str, cause: str) -> None:
        self.problems.append(Problem(place, cause))

    def later(self, check: Callable[[Any], None]) -> None:
        """`check` will be given the rules."""
        self._waiting.append(check)

    def finish(self, rules: object) -> None:
        for check in self._waiting:  # a check may add more
            check(rules)
        self._waiting.clear()

    def read(self, kind: Any, data: Any, place: str) -> Any:
        """A value of this type, or `BAD`."""
        value, problems = structure_what_fits(kind, data, place)
        self.problems += problems
        if value is not BAD:
            self.settle(kind, value, place)
        return value

    def read_part(
        self, kind: type, table: Mapping[str, Any], place: str, others: Collection[str]
    ) -> Any:
        """One class's keys of a table that it shares. The rest must be among the `others`."""
        own = fields_of(kind)
        for key in table:
            if key not in own and key not in others:
                self.problem(join(place, key), unknown_key(key, [*own, *others]))
        return self.read(kind, {key: table[key] for key in table if key in own}, place)

    def settle(self, annotated: Any, value: Any, place: str) -> None:
        kind, marks = unwrap(annotated)
        if isinstance(value, str):
            for mark in marks:
                if isinstance(mark, OneOf):
                    self._refer(value, mark, place)
        elif isinstance(value, Custom):
            value.settle(place, self)
        elif isinstance(value, tuple):
            for at, item in enumerate(value, 1):
                self.settle(kind.__args__[0], item, join(place, at))
        elif isinstance(value, dict):
            self._check_keys(value, place)
            for key, thing in value.items():
                self._settle_thing(Field(kind).item_kind, thing, join(place, key))
        elif attrs.has(type(value)):
            for key, field in fields_of(type(value)).items():
                if type(part := getattr(value, key)) not in (NoneType, int, bool):
                    self.settle(field.kind, part, join(place, key))

    def _settle_thing(self, kind: Any, thing: Any, place: str) -> None:
        if (home := self.inherited.get(place)) is None:
            self.settle(kind, thing, place)
        elif home not in self._settled:
            self._settled.add(home)
            self.settle(kind, thing, home)

    def _check_keys(self, things: Collection[str], place: str) -> None:
        self.things.add(fold(place))
        seen: dict[str, str] = {}
        for key in things:
            if not _IDENTIFIER.fullmatch(key):
                cause = "a key is a letter, then letters, digits, _ or -; other text goes in 'name'"
                self.problem(join(place, key), cause)
            elif seen.setdefault(fold(key), key) != key:
                self.problem(join(place, key), f"too like '{seen[fold(key)]}' to be told apart")

    def _refer(self, value: str, mark: OneOf, place: str) -> None:
        def check(rules: object) -> None:
            if value not in (names := mark.names(rules)):
                self.problem(place, f"there is no {mark.what} '{value}'{suggest(value, names)}")

        self.named.add(fold(value))
        self.later(check)
