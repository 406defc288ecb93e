"""The tables of who watches what, and each rule as a unit. `kernel/rules.py` reads them."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from forklore.sim.compiled.lowering.entries import played
from forklore.sim.compiled.lowering.expressions import Scope
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.engine.chance.luck import name_key
from forklore.sim.engine.core.watch import OWNER
from forklore.sim.engine.core.world import World
from forklore.sim.systems.blocks.characters.state import characters, for_kind
from forklore.sim.systems.blocks.rules.names import RESULT
from forklore.sim.systems.blocks.rules.order import Ranked, Trigger, Watchers, watchers_of
from forklore.sim.systems.blocks.rules.settings import Rule


class Lineup:
    """`rows` has each trigger's place in `watchers`, and `numbers` each rule's number, from 1."""

    def __init__(self, program: Program) -> None:
        self.program = program
        table = {kind: kind for kind in characters.settings(program.rules)}
        self._kinds = [for_kind(table, actor) or "" for actor in program.slots]
        self._watchers = [0]
        self.rules: dict[Trigger, dict[str, Rule]] = {}
        self.numbers: dict[str, int] = {}
        self.rows: dict[Trigger, int] = {}
        for trigger, watchers in watchers_of(program.rules).items():
            if any(row := self._row(trigger, watchers)):
                self.rows[trigger] = len(self._watchers)
                self._watchers += row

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
        program.state["place_of"] = self._places

    def lay_out(self, trigger: Trigger, names: Iterable[str]) -> dict[str, int]:
        """Give a trigger's rules their list at hand, with these arguments or fields."""
        layout = {name: at for at, name in enumerate((OWNER, RESULT, *names), 1)}
        self.program.layouts |= dict.fromkeys(self.rules.get(trigger, ()), layout)
        return layout

    def turns(self, trigger: Trigger, actor: str, target: str) -> str:
        """The code that lines its rules up."""
        return f"lined_up({self.rows[trigger]}, {actor}, {target})" if trigger in self.rows else "0"

    def _row(self, trigger: Trigger, watchers: Watchers) -> list[int]:
        def listed(ranked: Ranked) -> int:
            for _, rule in ranked:
                self.numbers.setdefault(rule.place, len(self.numbers) + 1)
                self.rules.setdefault(trigger, {})[rule.place] = rule
            scored = [(self.numbers[one.place], (one.priority << 40) - at) for at, one in ranked]
            return self._pairs(sorted(scored, key=lambda pair: -pair[1]))

        @cache
        def of_kind(role: str, kind: str) -> int:
            return listed(watchers.owned[role].get(kind, []))

        scenarios, texts = listed(watchers.scenarios), self.program.texts
        present = [kind for kind in watchers.owned["anyone"] if kind in self._kinds]
        row = [scenarios, self._pairs([(texts[one], of_kind("anyone", one)) for one in present])]
        for role in ("actor", "target"):
            by_slot = [0, *(of_kind(role, kind) for kind in self._kinds)]
            row += [*by_slot, *[0] * (self.program.size - len(by_slot))]
        return row

    def _pairs(self, pairs: Sequence[tuple[int, int]]) -> int:
        if not pairs:
            return 0
        self._watchers += [len(pairs), *(number for pair in pairs for number in pair)]
        return len(self._watchers) - 2 * len(pairs) - 1

    def _rule_of(self, purpose: str) -> int:
        own = (number for place, number in self.numbers.items() if purpose.startswith(f"{place}."))
        return next(own, 0)

    def _places(self, world: World) -> Sequence[int]:
        places = [0] * self.program.size
        for actor, one in characters.state(world).items():
            places[self.program.slots[actor]] = one.places[0] + 1
        return places


def signed(key: int) -> int:
    return key - (key >> 63 << 64)


def _write(program: Program, rule: Rule, number: int) -> None:
    """Most turns end at `when`, so it is tested first, unless it needs the rule's own luck."""
    scope, when = Scope.of(program, rule.place), rule.when
    program.line("owner = heap[at_hand + OWNER_AT]", "outer = link_now", "outcome = UNPLAYED")
    if rule.role == "anyone":
        program.line("if status[owner] != STANDING: return UNPLAYED")
    if when and not when.rolls:
        program.line(f"if not {scope.holds(when)}: return UNPLAYED")
    program.line(f"if not begin_turn({number}, owner, depth): return UNPLAYED")
    holds = scope.but(purpose=when.place).holds(when) if when and when.rolls else "1"
    with program.block(f"if {holds}"):
        program.line(f"outcome = {played(scope, rule.do)}")
        program.line(*["returned = MISSING"] * (not rule.do.program))
    program.line("leave_link(outer)", "return outcome")
