"""A scenario less the statements that one metric does not depend on, which is far less to solve."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import repeat
from typing import Any

from forklore.events.values import replace
from forklore.sim.dice.arithmetic import OPERATORS
from forklore.sim.dice.syntax import Chain, Node, Number, rewritten, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.language.entries.entry import Entry
from forklore.sim.engine.language.interpret.expressions import Evaluate, evaluator
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.systems.blocks.counters import change
from forklore.sim.systems.blocks.counters.state import each_counter
from forklore.sim.systems.blocks.rules import triggers
from forklore.sim.systems.blocks.rules.order import watchers_of
from forklore.sim.systems.plugins import own_code

SCRIPTED = {"characters", "basics", "counters", "actions", "decks", "tables", "rules", "conditions"}
"""The systems that do only what the scenario writes."""

# These read counters only through the scenario's formulas. Any other's Python may read them all.
_TRANSPARENT = {*SCRIPTED, "trackers"}

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_MANY_SIDES = 50


class _Odds(Node):
    """A large die that is only held against a number. It has two outcomes to follow."""

    chance: Fraction


@evaluator.register
def _by_odds(node: _Odds) -> Evaluate:
    return lambda step, known: step.chance(node.chance, "odds")


class Slice:
    """`counters` are those that the metric depends on. None, if leaving out the rest saves nothing."""

    def __init__(self, scenario: Scenario, metric: str) -> None:
        self._scenario = scenario
        self._rules = rules = rules_of(scenario)
        self._counters = {fold(key): one for key, one in each_counter(rules).items()}
        self._metrics = {fold(name): one.form for name, one in rules.top_level.metrics.items()}
        # A counter by its key, and a local by its script and its name.
        self._needed: set[str] = set()
        self._has_dropped_luck = False
        self.counters: frozenset[str] | None = None
        is_plain = all(one.name in _TRANSPARENT and not own_code(one) for one in rules.systems[1:])
        if is_plain and not rules.top_level.strategy and not _is_overheard(rules):
            self._follow(metric)

    def scenario(self) -> Scenario:
        """It has only the metrics that are as they were. Only the solver may play it."""
        rules = Rulebook(self._rules.data, self._rules.catalogue, self._rules.asked)
        for place, script in rules.scripts.copy().items():
            if script.program:
                kept: Any = (
                    rewritten(one, _as_odds) for one in self._kept(script.program.body, place)
                )
                script.program.body = tuple(kept)
        for entry in _changes(rules):
            if not self._is_needed(entry):
                entry.arguments.formulas = {}
                entry.arguments.fixed |= {"by": 0, "to": None}
        rules.metrics.gauges = {
            name: gauge
            for name, gauge in rules.metrics.gauges.items()
            if self._read_by(name) <= self._needed
        }
        return Scenario(self._scenario.name, rules)

    def _follow(self, metric: str) -> None:
        rules, entries = self._rules, list(_changes(self._rules))
        amounts = {one.place for entry in entries for one in entry.arguments.formulas.values()}
        self._needed |= self._read_by(metric)
        self._needed |= {key for key, one in self._counters.items() if one.on_min or one.on_max}
        for place, formula in rules.formulas.items():
            if place not in amounts and not place.startswith("metrics."):
                self._need(formula.form, place)
        size = -1
        while size < len(self._needed):
            size, self._has_dropped_luck = len(self._needed), False
            for place, script in rules.scripts.items():
                if script.program:
                    self._kept(script.program.body, place)
            for entry in entries:
                for formula in entry.arguments.formulas.values():
                    if self._is_needed(entry):
                        self._need(formula.form, entry.place)
                    else:
                        self._has_dropped_luck |= formula.rolls
        bodies = (script.program.body for script in rules.scripts.values() if script.program)
        nodes = (node for body in bodies for statement in body for node in walk(statement))
        if self._has_dropped_luck or any(map(_large_die, nodes)):
            self.counters = frozenset(self._needed & self._counters.keys())

    def _is_needed(self, entry: Entry) -> bool:
        return fold(entry.arguments.fixed["counter"]) in self._needed

    def _read_by(self, name: str) -> set[str]:
        """The counters that a name may stand for. Every name of a counter ends with its key."""
        found, waiting, seen = set(), [fold(name)], set()
        while waiting:
            seen.add(one := waiting.pop())
            found |= {one.rpartition(".")[2]} & self._counters.keys()
            if one in self._metrics:
                waiting += set(_facts_in(self._metrics[one])) - seen
        return found

    def _need(self, node: Node, place: str) -> None:
        for name in _facts_in(node):
            self._needed |= self._read_by(name)
        self._needed |= {
            _local(place, one.name) for one in walk(node) if isinstance(one, form.Local)
        }

    def _kept(self, block: form.Block, place: str) -> form.Block:
        kept = []
        for statement in block:
            if not self._matters(statement, place):
                self._has_dropped_luck |= form.has_effects(statement)
                continue
            match statement:
                case form.Loop(at, body):
                    statement = form.Loop(at, self._kept(body, place))
                case form.Branch(_, arms, otherwise):
                    for condition, _ in arms:
                        self._need(condition, place)
                    statement = replace(
                        statement,
                        arms=tuple((test, self._kept(body, place)) for test, body in arms),
                        otherwise=self._kept(otherwise, place),
                    )
                case _:
                    self._need(statement, place)
            kept.append(statement)
        return tuple(kept)

    def _matters(self, statement: Node, place: str, in_loop: bool = False) -> bool:
        """`in_loop` asks whether it is a reason to keep the loop that it stands in."""
        if any(isinstance(one, form.Invoke) for one in walk(statement)):
            return True
        match statement:
            case form.Change(_, counter):
                return bool(self._read_by(counter.fact.name) & self._needed)
            case form.Set(_, form.Local(_, name)) | form.SetRoll(_, name) | form.Reroll(_, name):
                return _local(place, name) in self._needed
            case form.Say() | form.Do():
                return False
            case form.Break():
                return not in_loop
            case form.Pause():  # `until` is tested there
                return not in_loop or bool(self._rules.top_level.until)
            case form.Branch(_, arms, otherwise):
                within = (*(one for _, body in arms for one in body), *otherwise)
                return any(self._matters(one, place, in_loop) for one in within)
            case form.Loop(_, body):
                return not is_counted(statement) or any(
                    self._matters(one, place, in_loop=True) for one in body
                )
        return True


def _is_overheard(rules: Rulebook) -> bool:
    """Whether a rule could be set off by the very changes, rolls and notes that a slice leaves out."""
    watched = watchers_of(rules) if triggers.is_on(rules) else ()
    return any(trigger == "on" or name == "counters.change" for trigger, name in watched)


def is_counted(loop: form.Loop) -> bool:
    """Whether it is a `repeat` or a `for`, which is sure to end."""
    match loop.body[0]:
        case form.Branch(_, ((Chain(form.Local(), ((sign, limit),)), (form.Break(),)),)):
            return (sign, type(limit)) in (("<=", Number), ("==", form.Local))
    return False


def _large_die(node: Node) -> tuple[range, int] | None:
    """Its faces and its bonus, if all that the node does is compare it with a number."""
    match node:
        case Chain(form.DiceRoll(_, template, (), _, "total"), ((sign, Number()),)):
            die = template.filled(()).one_die
            return die if die and len(die[0]) >= _MANY_SIDES and sign in _COMPARISONS else None
    return None


def _as_odds(node: Any) -> Node:
    if not (die := _large_die(node)):
        return node  # type: ignore[no-any-return]
    (faces, bonus), [(sign, number)] = die, node.rest
    hits = sum(map(OPERATORS[sign], (face + bonus for face in faces), repeat(number.value)))
    return _Odds(Fraction(hits, len(faces))) if 0 < hits < len(faces) else node


def _changes(rules: Rulebook) -> Iterator[Entry]:
    entries = (entry for script in rules.scripts.values() for entry in script.entries)
    return (entry for entry in entries if entry.action.run is change)


def _facts_in(node: Node) -> Iterable[str]:
    return (fold(one.fact.name) for one in walk(node) if isinstance(one, form.Read))


def _local(place: str, name: str) -> str:
    """A named roll's readings go with it."""
    return f"{place} {name.partition('.')[0]}"
