"""Converting the interpreter's state between two steps into the start of compiled runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from forklore.sim.compiled.lowering.dice.unrolled import PLAIN_POOL, STORED
from forklore.sim.compiled.lowering.program import NotCompiled, Program
from forklore.sim.compiled.lowering.statements import kept_locals
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.dice.arithmetic import Evaluator
from forklore.sim.dice.dice import dice
from forklore.sim.dice.syntax import Chain, Node, Pool, has_dice
from forklore.sim.engine.core.clock import Frame
from forklore.sim.engine.core.facts import CARD, DICE, FOUND, NUMBER, PERSON, TEXT, member_of
from forklore.sim.engine.core.watch import PLAYING
from forklore.sim.engine.core.world import World
from forklore.sim.engine.language.check.unrolled import JOINED, NUMBER_ALONE
from forklore.sim.engine.play.game import Progress
from forklore.sim.engine.play.position import group_size, resumed_frames
from forklore.sim.systems.blocks.decks.hands import CardsMoved

_NEITHER = 2


class RunStart:
    """`values` are for the array `run_start`, and `heap` has the lists that they point to."""

    def __init__(self, program: Program, world: World, progress: Progress) -> None:
        self._program = program
        self._constants = kernel().constants
        self.heap = [0]
        clock, top_level = world.clock, program.rules.top_level
        days = top_level.last_day(clock.open_ended)
        is_timed = days is not None and days <= top_level.max_days
        is_today = progress.day == clock.day
        script, place = self._place(world)
        if not all(frame.waits for frame in clock.under_way[1:]):
            raise NotCompiled("a person's long action is under way")
        known = {
            "DAY_NOW": clock.day,
            "BEGUN": clock.begun,
            "CAPPED": clock.capped,
            "OPEN_ENDED": clock.open_ended,
            "EVENTS": progress.events * is_today,
            "LAST_DAY": days if is_timed else top_level.max_days,
            "ENDING": self._constants["FINISHED" if is_timed else "CUT_SHORT"],
            "SETTING_UP": program.rules.schedule.is_setting_up(clock),
            "SCRIPT": script,
            "PLACE": place,
            "COUNTS": self._counts(progress.counts if is_today else ()),
            "LED_COUNTS": self.listed(
                program.rule_frames.counts(progress.counts)
                if is_today and program.has_rules
                else ()
            ),
            "FRAMES": self.listed([*map(self._frame, resumed_frames(world))]),
        }
        self.heap *= 2  # a run may change an argument, so each takes a fresh copy
        known["TOP"] = len(self.heap)
        self.values = [known[name] for name in sorted(known, key=self._constants.__getitem__)]

    def listed(self, members: Sequence[int]) -> int:
        self.heap += [len(members), *members] if members else []
        return len(self.heap) - len(members) - 1 if members else 0

    def _counts(self, counts: Sequence[tuple[str | None, str, int]]) -> int:
        program, slots = self._program, {"": 0, **self._program.slots}
        return self.listed(
            [
                number
                for actor, purpose, count in counts
                if purpose in program.purposes and (actor or "") in slots
                for number in (program.purposes[purpose] * program.size + slots[actor or ""], count)
            ]
        )

    def _place(self, world: World) -> tuple[int, int]:
        """The number of the day's script that is being played, and its frame."""
        schedule, clock = self._program.rules.schedule, world.clock
        rank = schedule.rank(clock)
        number = rank - len(schedule.setup)
        if number < 0 and not schedule.is_setting_up(clock):
            return 0, 0
        script = schedule.scripts[rank] if rank < len(schedule.scripts) else None
        if script is None or not script.entries or clock.script is None:
            return number, 0
        if script.program:
            return number + clock.entry, 0
        among = clock.among or group_size(world, clock.script, clock.entry, clock.member) or 0
        return number, self.listed([_NEITHER, clock.entry, clock.member, among, 0, _NEITHER])

    def _frame(self, frame: Frame) -> int:
        """How it goes on, its unit, its actor, its target, what is at hand, two more, and its link."""
        given: Mapping[str, Any] = frame.arguments
        how, unit, at_hand, more, need = "GO_ON", 0, None, 0, -1
        place, rules = given.get("script", ""), self._program.rule_frames
        if PLAYING in frame.scope and not rules:
            raise NotCompiled("a rule is under way, though nothing now sets it off")
        match frame.stage:
            case "line" | "call":
                unit, more = self._unit(place), self._locals(place, given)
            case "script":
                how, unit, more = "ENTRIES", self._unit(place), self._entries(place, given)
                need = -1 if given["need"] is None else given["need"]
            case "basics.pass" | "basics.passed":
                times = -1 if given["times"] is None else given["times"]
                unit = self._unit(("repeat", place))
                more = self.listed([0, given["passes"], times, given["cap"] or -1, frame.waits])
            case "follow-up":
                how, place = "FOLLOW", given["on_success"]
                unit, more = (self._unit(given[key]) for key in ("on_success", "on_failure"))
            case "outcome":
                how, unit = "KEEP", _outcome(given["outcome"])
            case "rules.before" | "rules.acted" | "rules.after" if rules:
                key, at_hand, more = rules.stage(self, frame)
                unit = self._unit(key)
            case "decks.spend" if CardsMoved not in self._program.hearers:
                how, unit = "SPEND", self.value(CARD, given["card"])
            case "tables.entry":
                unit, at_hand = self._unit(("tables", given["table"])), given["at"]
            case stage if stage in self._program.stages:
                unit, more = self._unit((stage,)), self.listed(self._program.stages[stage](given))
            case _:
                raise NotCompiled(f"'{frame.stage}' is under way")
        roles = (self.value(PERSON, frame.scope.get(role)) for role in ("actor", "target"))
        if rules and at_hand is None:
            at_hand = rules.at_hand(self, place, frame.scope)
        at_hand = self._at_hand(place, frame.scope) if at_hand is None else at_hand
        link = rules.link(self, frame.scope) if rules else 0
        return self.listed([self._constants[how], unit, *roles, at_hand, more, need, link])

    def _unit(self, key: object) -> int:
        program = self._program
        if isinstance(key, str) and key not in program.rules.scripts:
            return 0  # it has no entries
        if key not in program.units:
            raise NotCompiled("something is under way that the schedule never plays")
        return program.units[key]

    def _entries(self, place: str, given: Mapping[str, Any]) -> int:
        script = self._program.rules.scripts.get(place)
        if script is None or (script.program and given["need"] is not None):
            raise NotCompiled(f"{place} is under way")
        if script.program:
            return 0
        counts = (given.get(key) or 0 for key in ("entry", "member", "among", "passed"))
        return self.listed([0, *counts, _outcome(given.get("last"))])

    def _locals(self, place: str, given: Mapping[str, Any]) -> int:
        if any(name.endswith(".kept") for name in given):
            raise NotCompiled("a roll is waiting to be rerolled")
        script: Any = self._program.rules.scripts[place]
        kept = kept_locals(script.program.instructions)
        values = [self.value(one.kind, given[one.name]) if one.name in given else 0 for one in kept]
        return self.listed([0, given["at"] + 1, *values])

    def _at_hand(self, place: str, scope: Mapping[str, Any]) -> int:
        layout = self._program.layout_at(place)
        kinds = {name: self._program.rules.names.at_hand(name, place) or NUMBER for name in layout}
        return self.listed([self.value(kind, scope.get(name)) for name, kind in kinds.items()])

    def _dice(self, tree: Node) -> int:
        """As `kernel/values/held.py` has them."""
        match tree:
            case _ if not has_dice(tree):
                template, holes = NUMBER_ALONE, [int(Evaluator().value(tree))]
            case Pool(size, range(start=1, step=1) as faces, ()) if not has_dice(size):
                template, holes = PLAIN_POOL, [int(Evaluator().value(size)), len(faces)]
            case Chain(first, (*before, (("+" | "-") as sign, last))):
                left = Chain(first, tuple(before)) if before else first
                template, holes = JOINED[sign], [self._dice(left), self._dice(last)]
            case _:
                raise NotCompiled("an action that is under way was given more than plain dice")
        chain = self._constants["NO_MORE"]
        for first_of_pair in (*reversed(holes), self._unit((template, STORED[template]))):
            self.heap += [first_of_pair, chain]
            chain = len(self.heap) - 2
        return 2 * chain + has_dice(tree)

    def value(self, kind: str, value: Any) -> int:
        program = self._program
        if each := member_of(kind):
            return self.listed([self.value(each, one) for one in value])
        if value is None:
            return self._constants["MISSING"] if kind == FOUND else 0
        if kind == DICE:
            return self._dice(dice(value).tree)
        numbering = {PERSON: program.slots, CARD: program.cards, TEXT: program.texts}.get(kind)
        if numbering is not None and value not in numbering:
            raise NotCompiled(f"the scenario never uses '{value}'")
        if numbering is None and isinstance(value, str):
            raise NotCompiled("a fraction is waiting for an action to end")
        return int(value if numbering is None else numbering[value])


def _outcome(success: bool | None) -> int:
    return _NEITHER if success is None else int(success)
