"""A scenario's assignments: all that gives a number to a counter, a local, an argument or a caller."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from forklore.events.values import replace
from forklore.sim.analysis.exact.slices import is_counted
from forklore.sim.dice.syntax import Node, Number, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.problems import line_and_column
from forklore.sim.engine.core.actions import Action, owner_of_names
from forklore.sim.engine.core.facts import NUMBER
from forklore.sim.engine.core.watch import VALUE
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.scripts import Script
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.actions import tables_of
from forklore.sim.systems.blocks.basics.flow import repeat
from forklore.sim.systems.blocks.counters import change
from forklore.sim.systems.blocks.counters.state import CounterChanged, each_counter
from forklore.sim.systems.blocks.rules.conditions.rules import gain_condition
from forklore.sim.systems.blocks.rules.conditions.state import ConditionGained, conditions_in
from forklore.sim.systems.blocks.rules.names import RESULT
from forklore.sim.systems.blocks.rules.order import watchers_of
from forklore.sim.systems.blocks.rules.settings import rule_at, triggers
from forklore.sim.systems.blocks.rules.subjects import action_named

_LUCKY_PASSES = Number(40)
"""Of a loop that goes on while the dice allow."""


class Loop(NamedTuple):
    times: Node
    at: int | str


class Assignment(NamedTuple):
    """`script` is the place whose locals `value` reads, and `line` is for people."""

    value: Node
    adds: bool
    script: str
    line: str
    loops: tuple[Loop, ...] = ()


def counter_key(name: str) -> str:
    """Every name of a counter ends with its key."""
    return f"counter {fold(name).rpartition('.')[2]}"


def local_key(place: str, name: str) -> str:
    return f"local {place} {name}"


def at_hand_key(rules: Rulebook, place: str, name: str) -> str:
    """`args.NAME` and `roll.total` belong to the action that they are written in.

    A rule shares the arguments and the result of its action, or the fields of its event.
    """
    rule = rule_at(rules, place) if triggers.is_on(rules) else None
    if rule is None:
        return f"{owner_of_names(place)} {fold(name)}"
    if rule.condition and name == VALUE:
        return holding_key(rule.condition, name)
    if rule.on:
        return f"{rule.on} {name}"
    watched = action_named(rules, rule.subject)
    if name in (RESULT, "return"):
        is_result = watched.result(rules) and (name == RESULT or rule.instead)
        return result_key(watched.action.name) if is_result else f"{place} {name}"
    return f"actions.{watched.action.name} {name}"


def holding_key(condition: str, part: str) -> str:
    return f"condition {fold(condition)}.{part}"


def result_key(action: str) -> str:
    return f"actions.{action} return"


class Assignments(defaultdict[str, list[Assignment]]):
    """By the key of what is assigned to."""

    def __init__(self, rules: Rulebook) -> None:
        super().__init__(list)
        self._rules = rules
        self._repeats: dict[str, Loop] = {}
        for key, counter in each_counter(rules).items():
            self._given(counter_key(key), counter.reset, "", "")
        for key, action in tables_of(rules):
            place = action.place
            for name in ("roll.total", "roll.natural"):
                self._given(at_hand_key(self._rules, place, name), action.roll, place, "")
            for name, field in rules.action(key).parameters.items():
                self._given(
                    at_hand_key(self._rules, place, f"args.{name}"), field.default, place, ""
                )
        # A list of entries comes before those within it.
        for place, script in sorted(rules.scripts.items()):
            loops = tuple(
                loop for at, loop in self._repeats.items() if f"{place}.".startswith(f"{at}.")
            )
            if script.program:
                self._block(script.program.body, script, loops)
                continue
            for entry in script.entries:
                given = entry.arguments.fixed | entry.arguments.formulas
                self._call(entry.action, given, place, entry.place, loops)
                if entry.action.run is repeat and (times := _node(given.get("times"))):
                    self._repeats[entry.place] = Loop(times, entry.place)

    def _given(
        self,
        key: str,
        value: object,
        script: str,
        line: str,
        loops: tuple[Loop, ...] = (),
        adds: bool = False,
    ) -> None:
        if node := _node(value):
            line = line or getattr(value, "place", script)
            self[key].append(Assignment(node, adds, script, line, loops))

    def _call(
        self,
        action: Action,
        given: Mapping[str, Any],
        script: str,
        line: str,
        loops: tuple[Loop, ...],
    ) -> None:
        for name, value in given.items():
            key = at_hand_key(self._rules, f"actions.{action.name}", f"args.{name}")
            self._given(key, value, script, line)
        if action.run is gain_condition:
            named = given["condition"]
            for key in [named] if isinstance(named, str) else conditions_in(self._rules):
                for part, name in (("left", "lasts"), (VALUE, VALUE)):
                    self._given(holding_key(key, part), given.get(name), script, line)
                    if ("before", "conditions.gain-condition") in watchers_of(self._rules):
                        changed = form.AtHand(NUMBER, f"args.{name}")
                        self._given(holding_key(key, part), changed, f"actions.{action.name}", line)
            for name in ("lasts", VALUE):
                self._given(
                    f"{ConditionGained.event_type} event.{name}", given.get(name), script, line
                )
        if action.run is change:
            named, watched = given["counter"], ("before", "counters.change")
            if triggers.is_on(self._rules) and watched in watchers_of(self._rules):
                script = "actions.change"
                given = {name: form.AtHand(NUMBER, f"args.{name}") for name in given}
            for key in [named] if isinstance(named, str) else each_counter(self._rules):
                self._changed(key, given.get("by"), script, line, loops, adds=True)
                self._changed(key, given.get("to"), script, line, loops, adds=False)

    def _changed(
        self, name: str, value: object, script: str, line: str, loops: tuple[Loop, ...], adds: bool
    ) -> None:
        """A rule on the counter's event may pass the change on."""
        self._given(counter_key(name), value, script, line, loops, adds)
        for field in ("by", "value"):
            self._given(f"{CounterChanged.event_type} event.{field}", value, script, line)

    def _block(self, block: form.Block, script: Script, loops: tuple[Loop, ...]) -> None:
        for at, statement in enumerate(block):
            match statement:
                case form.Loop(_, body):
                    times = _times(statement, block[:at])
                    self._block(body, script, (*loops, Loop(times, statement.at)))
                case form.Branch(_, arms, otherwise):
                    for condition, body in arms:
                        self._statement(form.Do(statement.at, condition), script, loops)
                        self._block(body, script, self._daily(condition, script) + loops)
                    self._block(otherwise, script, loops)
                case _:
                    self._statement(statement, script, loops)

    def _daily(self, condition: Node, script: Script) -> tuple[Loop, ...]:
        """Once a counter has opened a branch, it may stay open on every day that follows."""
        is_lasting = not form.has_effects(condition) and any(
            isinstance(one, form.Read) and one.fact.change for one in walk(condition)
        )
        days = self._rules.names.fact(None, "days")
        if not (is_lasting and days) or script.place.startswith("setup"):
            return ()
        return (Loop(form.Read(NUMBER, days), "days"),)

    def _statement(
        self, statement: form.Statement, script: Script, loops: tuple[Loop, ...]
    ) -> None:
        place, number = script.place, line_and_column(script.data, statement.at)[0]
        text = script.data.split("\n")[number - 1].strip()
        line = f"{place}, line {number} ({text})"
        match statement:
            case form.Change(_, counter, value, adds):
                self._changed(counter.fact.name, value, place, line, loops, adds)
            case form.Set(_, form.Local(_, name), value) | form.SetRoll(_, name, value):
                self._given(local_key(place, name), value, place, line, loops)
            case form.SetAtHand(_, name, value):
                self._given(at_hand_key(self._rules, place, name), value, place, line, loops)
            case form.End(_, _, value):
                self._given(at_hand_key(self._rules, place, "return"), value, place, line)
        for node in walk(statement):
            if isinstance(node, form.Invoke):
                given = node.arguments.fixed | node.arguments.formulas | dict(node.computed)
                self._call(node.action, given, place, line, loops)


def _node(value: object) -> Node | None:
    if isinstance(value, Formula):
        return value.form
    return Number(value) if isinstance(value, int) else value if isinstance(value, Node) else None


def _times(loop: form.Loop, before: form.Block) -> Node:
    if is_counted(loop):
        # `repeat` has just set its count, and `for` its list, its size and its turn.
        *earlier, last = (one.value for one in before[-3:] if isinstance(one, form.Set))
        match earlier:
            case [form.Select() as members, form.Select(_, "count")] if last == Number(0):
                return replace(members, how="count")
        return last
    branches = (one for one in loop.body if isinstance(one, form.Branch))
    exits = (test for one in branches for test, body in one.arms if form.Break in map(type, body))
    return _LUCKY_PASSES if any(map(form.has_effects, exits)) else Number(1)
