"""The tables of who watches what, and each rule as a unit. `kernel/blocks/rules.py` reads them."""

from collections.abc import Iterable, Sequence
from functools import partial

from forklore.sim.compiled.blocks.characters import each_member
from forklore.sim.compiled.blocks.conditions import ANYONE, any_held, number_of
from forklore.sim.compiled.lowering.entries import played
from forklore.sim.compiled.lowering.profile import HEARD_IN, going_back, within
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.compiled.lowering.values.expressions import Scope
from forklore.sim.engine.chance.luck import name_key
from forklore.sim.engine.core.watch import OWNER, SOURCE, VALUE
from forklore.sim.systems.blocks.rules.conditions.rules import counted_by
from forklore.sim.systems.blocks.rules.conditions.state import conditions, conditions_in
from forklore.sim.systems.blocks.rules.names import OF_HOLDING, RESULT
from forklore.sim.systems.blocks.rules.order import Ranked, Watchers, watchers_of
from forklore.sim.systems.blocks.rules.rule import Rule
from forklore.sim.systems.blocks.rules.subjects import Trigger

_ROLES = ("actor", "target", "anyone")


class Lineup:
    """`rows` has each trigger's place in `watchers`, and `numbers` each rule's number, from 1."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._watchers = [0]
        self.rules: dict[Trigger, dict[str, Rule]] = {}
        self.numbers: dict[str, int] = {}
        self.rows: dict[Trigger, int] = {}
        self._without_conditions: set[Trigger] = set()
        self.has_conditions = conditions in program.rules.systems
        self.of_holding = OF_HOLDING if self.has_conditions else {}
        for trigger, watchers in watchers_of(program.rules).items():
            row, held = self._row(trigger, watchers), self._held_row(trigger, watchers)
            if any(row) or held or trigger in counted_by(program.rules):
                self.rows[trigger] = len(self._watchers)
                self._watchers += row + held
            if any(row):
                self._without_conditions.add(trigger)

    def register(self) -> None:
        program = self.program
        by_place = {place: one for some in self.rules.values() for place, one in some.items()}
        rules = [by_place[place] for place in self.numbers]
        for rule in rules:
            program.unit(rule.place, partial(_write, program, rule, self.numbers[rule.place]))
        program.tables |= {
            "watchers": lambda: self._watchers,
            "rule_unit": lambda: [0, *(program.units[one.place] for one in rules)],
            "rule_key": lambda: [0, *(signed(name_key(None, one.place)) for one in rules)],
            "rule_of": lambda: [*map(self._rule_of, program.purposes)],
        }
        program.state["place_of"] = partial(each_member, program, lambda one: one.places[0] + 1)

    def lay_out(self, trigger: Trigger, names: Iterable[str]) -> dict[str, int]:
        """Give a trigger's rules their list at hand, with these arguments or fields."""
        layout = {name: at for at, name in enumerate((OWNER, RESULT, *names, *self.of_holding), 1)}
        self.program.layouts |= dict.fromkeys(self.rules.get(trigger, ()), layout)
        return layout

    def turns(self, trigger: Trigger, actor: str, target: str) -> str:
        """The code that lines its rules up."""
        if trigger not in self.rows:
            return "0"
        program, row, given = self.program, self.rows[trigger], f"{actor}, {target}"
        plain = f"lined_up({row}, {given})" if trigger in self._without_conditions else "0"
        if not (held := watchers_of(program.rules)[trigger].held):
            return plain
        tests = (
            any_held(program, [key for key in held if role in held[key]], who)
            for role, who in zip(_ROLES, (actor, target, ANYONE), strict=True)
        )
        with_held = f"line_up_held({row}, {row + 2 + 2 * program.size}, {given})"
        return f"({with_held} if {' | '.join(tests)} else {plain})"

    def _listed(self, trigger: Trigger, ranked: Ranked) -> int:
        for _, rule in ranked:
            self.numbers.setdefault(rule.place, len(self.numbers) + 1)
            self.rules.setdefault(trigger, {})[rule.place] = rule
        scored = [(self.numbers[one.place], (one.priority << 40) - at) for at, one in ranked]
        return self._pairs(sorted(scored, key=lambda pair: -pair[1]))

    def _held_row(self, trigger: Trigger, watchers: Watchers) -> list[int]:
        keys = conditions_in(self.program.rules) if watchers.held else ()
        each = (watchers.held.get(key, {}) for key in keys)
        return [self._listed(trigger, by_role.get(role, [])) for by_role in each for role in _ROLES]

    def _row(self, trigger: Trigger, watchers: Watchers) -> list[int]:
        def of_kind(role: str, kind: str) -> int:
            return self._listed(trigger, watchers.owned[role].get(kind, []))

        program, scenarios = self.program, self._listed(trigger, watchers.scenarios)
        present = [kind for kind in watchers.owned["anyone"] if kind in program.kinds]
        anyones = self._pairs([(program.texts[one], of_kind("anyone", one)) for one in present])
        actors, targets = (program.by_slot(partial(of_kind, role)) for role in ("actor", "target"))
        return [scenarios, anyones, *actors, *targets]

    def _pairs(self, pairs: Sequence[tuple[int, int]]) -> int:
        if not pairs:
            return 0
        self._watchers += [len(pairs), *(number for pair in pairs for number in pair)]
        return len(self._watchers) - 2 * len(pairs) - 1

    def _rule_of(self, purpose: str) -> int:
        own = (number for place, number in self.numbers.items() if purpose.startswith(f"{place}."))
        return next(own, 0)


def signed(key: int) -> int:
    return key - (key >> 63 << 64)


def _write(program: Program, rule: Rule, number: int) -> None:
    """Most turns end at `when`, so it is tested first, unless it needs the rule's own luck."""
    scope, when = Scope.of(program, rule.place), rule.when
    program.line("owner = heap[at_hand + OWNER_AT]", "outer = link_now", "outcome = UNPLAYED")
    if rule.role == "anyone":
        program.line("if status[owner] != STANDING: return UNPLAYED")
    if rule.condition:
        program.line(
            f"holding = holding_of(owner, {number_of(program, rule.condition)}, source_now)",
            "if not holding: return UNPLAYED",
            f"heap[at_hand + {scope.layout[VALUE]}] = holdings[holding + VALUE]",
            f"heap[at_hand + {scope.layout[SOURCE]}] = source_now",
        )
    if when and not when.rolls:
        program.line(f"if not {scope.holds(when)}: return UNPLAYED")
    program.line(f"if not begin_turn({number}, owner, depth): return UNPLAYED")
    heard_in = f"heap[at_hand + {scope.layout[HEARD_IN]}]" if HEARD_IN in scope.layout else ""
    with going_back(program, heard_in):
        holds = scope.but(purpose=when.place).holds(when) if when and when.rolls else "1"
        with program.block(f"if {holds}"), within(program, rule.place, "owner if owner else actor"):
            program.line(f"outcome = {played(scope, rule.do)}")
            program.line(*["returned = MISSING"] * (not rule.do.program))
    program.line("leave_link(outer)", "return outcome")
