"""A creature's own actions: the choice that it makes on its turn, and what limits its powers."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from attrs import evolve

from forklore.scenarios.stat_blocks.block import Section
from forklore.scenarios.stat_blocks.creature import ONE, Creature, Limit, Move, Routine, Step
from forklore.scenarios.stat_blocks.writing import scripts
from forklore.scenarios.stat_blocks.writing.scripts import guarded, under
from forklore.scenarios.stat_blocks.writing.worth import is_ranged, only_hinders, worth
from forklore.sim.engine.language.check.context import RESERVED

_CHOICES = {
    Section.ACTIONS: ("act", "action"),
    Section.BONUS: ("bonus_action", "bonus"),
    Section.LEGENDARY: ("legendary_action", "legendary"),
}
_TALLIES = 8
"""The size of the built-in's counter `used`."""


class _Option(NamedTuple):
    """`move` is the passage that offers it."""

    move: Move
    routine: Routine
    is_charge: bool = False


def word_for(name: str, taken: Container[str] = ()) -> str:
    """One that a script can use as a name."""
    word = "_".join(re.findall("[a-z0-9]+", name.lower().replace("'", "")))[:40]
    if word in RESERVED or not re.match(r"(?!d(\d|f?$))[a-z]", word):
        word = f"its_{word or 'power'}"
    return next(one for n in range(1, 10_000) if (one := word + f"_{n}" * (n > 1)) not in taken)


class Turns:
    """`actions` has each one's lines, by its name. Those in `while_down` play after a death too."""

    def __init__(self, creature: Creature) -> None:
        self._creature = creature
        self.actions: dict[str, list[str]] = {}
        self.while_down: set[str] = set()
        self.rules = [*creature.rules]
        self._tallies: dict[Limit, int] = {}
        self._own: dict[Move, str] = {}
        self._count_uses()
        options = {section: list(self._options(section)) for section in _CHOICES}
        self._uses = Counter(
            step.move for each in options.values() for one in each for step in one.routine
        )
        self._is_behind = self._keeps_back(options[Section.ACTIONS])
        if self._is_behind:
            creature.stats["back_rank"] = 1
        for section, (action, _) in _CHOICES.items():
            self.actions[action] = []  # so that they come first
            self.actions[action] = self._choice(section, options[section])
        if "spells" in creature.stats:
            act = self.actions["act"]
            self.actions["act"] = under("if not cast()", act) if act else ["cast()"]
        self._add_triggered()
        self.actions = {name: lines for name, lines in self.actions.items() if lines}

    def _count_uses(self) -> None:
        """The first power that recharges has `charged`, and each other limit a place in `used`."""
        creature = self._creature
        for move in [move for move in creature.moves if move.limit]:
            limit, place = move.limit, len({*self._tallies.values()} - {0}) + 1
            if limit in self._tallies:
                continue
            if limit.recharge > 1 and "recharge" not in creature.stats:
                creature.stats["recharge"], self._tallies[limit] = limit.recharge, 0
            elif place > _TALLIES:
                creature.leave_out(move.name, f"only {_TALLIES} powers can have limited uses")
                creature.moves.remove(move)
            else:
                self._tallies[limit] = place
                if limit.recharge:
                    roll = f" and 1d6 >= {limit.recharge}" * (limit.recharge > 1)
                    when, do = f"owner.used[{place}]{roll}", f"owner.used[{place}] = 0"
                    rule = {"before": "turn", "when": when, "do": do}
                    self.rules.append((f"{move.name} again", rule))

    def _options(self, section: Section) -> Iterator[_Option]:
        moves = [move for move in self._creature.moves if move.section is section]
        found = [_Option(move, one) for move in moves for one in self._routines(move)]
        within = {step.move for one in found if not one.move.limit for step in one.routine}
        found += [
            _Option(move, (Step(move, is_needed=True),))
            for move in moves
            if not move.routines and move not in within
        ]
        yield from found
        for move in moves:
            having = [one for one in found if any(step.move is move for step in one.routine)]
            if move.charge and having:
                best = max(having, key=lambda one: worth(one.routine))
                yield _Option(best.move, _charging(best.routine, move), is_charge=True)

    def _routines(self, move: Move) -> list[Routine]:
        """Without the steps that are not played. A routine within one is its best."""
        played = self._creature.moves
        found = []
        for routine in move.routines:
            steps: list[Step] = []
            for step in (step for step in routine if step.move in played):
                inner = self._routines(step.move)
                steps += max(inner, key=worth) if inner else [step] * (not step.move.routines)
            found.append(
                tuple(step._replace(is_needed=step.is_needed or len(steps) == 1) for step in steps)
            )
        return [routine for routine in dict.fromkeys(found) if routine]

    def _keeps_back(self, options: list[_Option]) -> bool:
        """Casters do, and those who shoot much better than they fight."""
        usual = [one.routine for one in options if not self._needs(one)]
        best = [
            max((worth(one) for one in usual if is_ranged(one) == way), default=0)
            for way in (False, True)
        ]
        has_routine = any(one.move.routines for one in options)
        return ("spells" in self._creature.stats and not has_routine) or best[1] > 1.3 * best[0]

    def _choice(self, section: Section, options: list[_Option]) -> list[str]:
        if len(options) == 1:
            return guarded(self._needs(options[0]), self._body(options[0]))
        best = max((worth(one.routine) for one in options if not self._needs(one)), default=0)
        ranked = sorted(options, key=lambda one: -self._appeal(one, best))
        names: list[str] = []
        lines = []
        for rank, option in zip(range(len(ranked), 0, -1), ranked, strict=True):
            names.append(word_for("charge" if option.is_charge else option.move.name, names))
            needs = " and ".join(self._needs(option))
            is_opener = only_hinders(option.routine) and not needs and rank < len(ranked)
            by = f"if(counters.round == 1, {len(ranked) + 1}, {rank})" if is_opener else rank
            lines += under(
                f"option {names[-1]}{f' if {needs}' * bool(needs)} by {by}", self._body(option)
            )
        return under(f"choose {_CHOICES[section][1]}", lines) if lines else []

    def _appeal(self, option: _Option, best: float) -> float:
        """What cannot always be done is done while it can, unless it is much the weaker."""
        value = worth(option.routine) / option.move.cost
        if is_ranged(option.routine) and not self._is_behind:
            value /= 2
        needed = [step.move for step in option.routine if step.is_needed]
        if option.is_charge or any(move.limit or move.among for move in needed):
            return value + best if only_hinders(option.routine) else 1.5 * value
        return value

    def _needs(self, option: _Option) -> list[str]:
        moves = [option.move] * bool(option.move.routines)
        moves += [step.move for step in option.routine if step.is_needed]
        tests = [test for move in moves for test in self._tests(move)]
        if option.move.section is Section.LEGENDARY and option.move.cost > 1:
            tests.append(f"actor.legend >= {option.move.cost}")
        return [*dict.fromkeys(tests), *["charging()"] * option.is_charge]

    def _tests(self, move: Move) -> list[str]:
        tests = [*move.needs, *[f"any({move.among})"] * bool(move.among)]
        if scripts.is_frightful(move):
            tests.append("actor.has_frightened != counters.fights")
        if place := self._tallies.get(move.limit):
            tests.append(f"actor.used[{place}] < {move.limit.per_day or 1}")
        return tests + ["actor.charged"] * (place == 0)

    def _spending(self, move: Move) -> list[str]:
        if (place := self._tallies.get(move.limit)) is None:
            return []
        return [f"actor.used[{place}] += 1" if place else "actor.charged = 0"]

    def _body(self, option: _Option) -> list[str]:
        move = option.move
        lines = [f"actor.legend -= {move.cost}"] * (move.section is Section.LEGENDARY)
        lines += self._spending(move) if move.routines else []
        for step in option.routine:
            is_alone = len(option.routine) == 1 and step.times == "1"
            played = self._call(step.move, is_alone)
            is_tested = (step.is_needed and step.times == "1") or scripts.is_frightful(step.move)
            played = guarded([] if is_tested else self._tests(step.move), played)
            lines += played if step.times == "1" else under(f"repeat {step.times}", played)
        return lines

    def _call(self, move: Move, is_alone: bool) -> list[str]:
        """A move that is made in several places is written once, so that it is edited once."""
        lines = [*self._spending(move), *scripts.lines_of(move)]
        if self._uses[move] == 1 and (is_alone or len(lines) == 1):
            return lines
        if move not in self._own:
            self._own[move] = self._add(move.name, lines)
        return [f"{self._own[move]}()"]

    def _add(self, name: str, lines: list[str]) -> str:
        key = word_for(f"use {name}", self.actions)
        self.actions[key] = lines
        return key

    def _add_triggered(self) -> None:
        creature = self._creature
        for trigger, move in creature.bursts:
            is_aura = move.targets == ONE and "role" in trigger
            lines = scripts.on_target(move) if is_aura else scripts.lines_of(move)
            self.while_down.add(key := self._add(move.name, lines))
            do = f"owner.{key}({'target = actor' * is_aura})"
            self.rules.append((move.name, trigger | {"do": do}))
        if creature.rampage:
            self.actions["rampage"] = self._call(creature.rampage, is_alone=True)
        if creature.linger:
            self.actions["linger"] = [creature.linger.dealt_to("target")]
            self.while_down.add("linger")


def _charging(routine: Routine, move: Move) -> Routine:
    """It comes first, in place of one such attack."""
    assert move.charge
    at = next(at for at, step in enumerate(routine) if step.move is move)
    times = routine[at].times
    left = [routine[at]._replace(times=str(int(times) - 1) if times.isdigit() else f"{times} - 1")]
    charge = Step(evolve(move.charge, limit=move.limit, name=move.name), is_needed=True)
    return (charge, *routine[:at], *left * (times != "1"), *routine[at + 1 :])
