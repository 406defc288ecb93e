"""Converting a stored pause that is within rules. `start.py` converts the rest of it."""

from collections.abc import Mapping, Sequence
from typing import Any

from forklore.sim.compiled.blocks.rules.lineup import Lineup, signed
from forklore.sim.compiled.lowering.program import NotCompiled
from forklore.sim.compiled.start import RunStart
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.engine.chance.luck import WITHIN, name_key, rules_key
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.clock import Frame
from forklore.sim.engine.core.facts import NUMBER, PERSON
from forklore.sim.engine.core.watch import OWNER, Link, playing
from forklore.sim.systems.blocks.rules.actions import REPLACING
from forklore.sim.systems.blocks.rules.names import ARGS, RESULT
from forklore.sim.systems.blocks.rules.order import Turn
from forklore.sim.systems.blocks.rules.settings import by_place, rule_at
from forklore.sim.systems.blocks.rules.subjects import Watched, action_named


class Frames:
    def __init__(self, lineup: Lineup) -> None:
        self._lineup, self._program = lineup, lineup.program

    def counts(self, counts: Sequence[tuple[str | None, str, int]]) -> list[int]:
        """The names' key and the count of each asker that rules led to."""
        led = ((who, purpose, count) for who, purpose, count in counts if WITHIN in purpose)
        return [n for who, purpose, count in led for n in (signed(name_key(who, purpose)), count)]

    def link(self, start: RunStart, scope: Mapping[str, Any]) -> int:
        """That of the rule which is playing, after those that led to it."""
        at, links = 0, playing(scope)
        for depth, link in enumerate(links, 1):
            keys = (rules_key(one.rule for one in links[:last]) for last in (depth, depth - 1))
            turn = self._turn(link)
            start.heap += [at, turn, turn // self._program.size, *map(signed, keys), 0]
            at = len(start.heap) - kernel().constants["LINK_SIZE"]
        if replaced := scope.get(REPLACING):
            name, *roles = replaced.split(" ")
            actor, target = (start.value(PERSON, who or None) for who in roles)
            size = self._program.size
            start.heap[-1] = (self._program.arounds[name].number * size + actor) * size + target
        return at

    def at_hand(self, start: RunStart, place: str, scope: Mapping[str, Any]) -> int | None:
        """For a script that is part of a rule. Only those on actions pause."""
        if not (rule := rule_at(self._program.rules, place)):
            return None
        return self._at_hand(start, action_named(self._program.rules, rule.subject), scope)

    def stage(self, start: RunStart, frame: Frame) -> tuple[object, int, int]:
        """The key of its unit, its list at hand, and its frame. Those that wait for a rule go on
        with the list that the rule leaves.
        """
        given: Mapping[str, Any] = frame.arguments
        watched, inherited = action_named(self._program.rules, given["action"]), -1
        if frame.stage == "rules.acted":
            at_hand = self._at_hand(start, watched, frame.scope)
            return ("after", watched.name), at_hand, start.listed([0, not given["can_pause"]])
        left = start.listed(self._turns(given["left"]))
        if frame.stage == "rules.before":
            return ("before", watched.name), inherited, start.listed([0, given["must_stand"], left])
        kind, constants = watched.result(self._program.rules), kernel().constants
        if given["returned"] is not None and not kind:
            raise NotCompiled(f"what '{watched.action.name}' gave is waiting for a rule")
        returned = constants["MISSING"]
        if kind and given["returned"] is not None:
            returned = start.value(kind, given["returned"])
        was = constants["NEITHER"] if given["was"] is None else given["was"]
        return ("after", watched.name), inherited, start.listed([0, left, was, returned])

    def _at_hand(self, start: RunStart, watched: Watched, scope: Mapping[str, Any]) -> int:
        kinds = {OWNER: PERSON, RESULT: watched.result(self._program.rules) or NUMBER}
        kinds |= {ARGS + fold(name): kind for name, kind in watched.args.items()}
        kinds |= self._lineup.of_holding
        return start.listed([start.value(kind, scope.get(name)) for name, kind in kinds.items()])

    def _turns(self, left: Sequence[Sequence[Any]]) -> list[int]:
        """A fork may have taken some of them away."""
        rules, bits = by_place(self._program.rules), kernel().constants["SOURCE_BITS"]
        return [
            self._turn(Link(rule, owner)) + (self._program.slots.get(source or "", 0) << bits)
            for rule, owner, source in (Turn(*one) for one in left)
            if rule in rules and rules[rule].enabled
        ]

    def _turn(self, link: Link) -> int:
        if link.rule not in self._lineup.numbers:
            raise NotCompiled(f"{link.rule} is under way, though nothing now sets it off")
        slot = self._program.slots[link.owner] if link.owner else 0
        return self._lineup.numbers[link.rule] * self._program.size + slot
