"""What one step's events show of its rolls: which were attempts, and what came of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from forklore.events.envelope import Event
from forklore.sim.campaign.read.telling import scripts
from forklore.sim.campaign.read.telling.witness import Deed, Seen
from forklore.sim.campaign.words import as_test
from forklore.sim.engine.chance.answers import Answer, DiceRolled
from forklore.sim.engine.core.story import NoteMade, listed
from forklore.sim.engine.core.world import View
from forklore.sim.systems.blocks.actions import OutcomeReached
from forklore.sim.systems.blocks.characters import events as people
from forklore.sim.systems.blocks.counters.state import CounterChanged, counter_at
from forklore.sim.systems.blocks.rules.conditions.state import ConditionGained, ConditionLost

WORDS = (NoteMade, OutcomeReached)
EFFECTS = (
    *(CounterChanged, ConditionGained, ConditionLost),
    *(people.CharacterFelled, people.CharacterDied, people.CharacterRecovered),
)
_MOST_FACES = 20


class Happening(NamedTuple):
    """An event, by its place in its step, with its plain sentence and the world just after it."""

    at: int
    event: Event
    text: str | None
    view: View


class Evidence:
    """A step's events, or an unbroken stretch of them, with what was `seen` as it was played again."""

    def __init__(self, happenings: Sequence[Happening], seen: Seen) -> None:
        self._all, self.seen = happenings, seen

    def is_attempt(self, one: Happening) -> bool:
        """A roll that decides something, as opposed to one that says how much."""
        throw, roll = self.seen.throws.get(one.at), one.event
        if not (throw and isinstance(roll, DiceRolled)) or throw.is_amount:
            return False
        deed, later = self.seen.deeds.get(one.at), self.told_after(one)
        if roll.reason is None:
            is_named = later and isinstance(later.event, OutcomeReached)
            is_own = deed and deed.key == roll.purpose and deed.action.outcomes
            return bool(deed and is_own and (deed.action.says or not is_named))
        return throw.against is not None or "natural" in throw.readings or bool(as_test(roll))

    def wound(self, attempt: Happening, deed: Deed) -> list[Happening]:
        """The target's loss of hit points, after the rolls for it, unless another attempt came first."""
        rolls: list[Happening] = []
        for one in self.between(attempt.at, deed.end):
            event = one.event
            if isinstance(event, CounterChanged) and event.actor == deed.target and is_life(one):
                return [*rolls, one] if event.by < 0 else []
            is_another = one.text and not isinstance(event, (DiceRolled, *WORDS, *EFFECTS))
            if is_another or self.is_attempt(one):
                break
            rolls += [one] * isinstance(event, Answer)
        return []

    def is_miss(self, attempt: Happening, deed: Deed) -> bool:
        if not self.is_over(deed) or deed.struck:
            return False
        throw, roll = self.seen.throws[attempt.at], cast(DiceRolled, attempt.event)
        is_short = throw.against is not None and (throw.reached or 0) < throw.against
        is_short = is_short or (bool(as_test(roll)) and not roll.total)
        later = self.between(attempt.at, deed.end)
        is_all = all(isinstance(one.event, WORDS) for one in later if one.text)
        # A roll that was good enough, and then was parried, is told step by step.
        is_failed = (is_short or is_all) if deed.success is False else (is_short and is_all)
        return is_failed and scripts.wounds(deed.action, attempt.view.rules)

    def dice(self, one: Happening, is_brief: bool = False) -> str:
        """Such as "17 against 15", "a natural 20" or "6 and 10"."""
        roll, throw = cast(DiceRolled, one.event), self.seen.throws[one.at]
        if tested := as_test(roll):
            return tested
        gone = {*roll.dropped, *roll.rerolled}
        kept = [face for at, face in enumerate(roll.faces) if at not in gone]
        is_shown = not roll.total_only and 0 < len(roll.faces) <= _MOST_FACES
        if is_shown and not {"total", "natural", "sum"} & {*throw.readings}:
            return listed([*map(str, kept)])
        figures = str(roll.total)
        if throw.against is not None:
            figures = f"{throw.reached} against {throw.against}"
        if is_brief or not is_shown:
            return figures
        if "natural" in throw.readings and kept in ([1], [20]) and "d20" in roll.expression:
            natural = f"a natural {kept[0]}"
            return natural if throw.against is None else f"{figures}, {natural}"
        is_pool = len(roll.faces) > 1 and {*throw.readings} - {"total", "natural"}
        return f"{figures}, on {listed([*map(str, roll.faces)])}" if is_pool else figures

    def round_of_rolls(self, first: Happening, roll: DiceRolled) -> list[Happening]:
        """Such as initiative: one after another, each by someone else."""
        found: dict[str, Happening] = {}
        for one in self.between(first.at - 1, self._all[-1].at + 1):
            its = one.event
            if not isinstance(its, DiceRolled) or not its.actor or its.actor in found:
                break
            if not roll.reason or its.reason != roll.reason or self.is_attempt(one):
                break
            found[its.actor] = one
        return [*found.values()]

    def between(self, after: int, end: int) -> Iterator[Happening]:
        first = self._all[0].at
        places = range(max(0, after + 1 - first), min(end - first, len(self._all)))
        return (self._all[at] for at in places)

    def told_after(self, one: Happening) -> Happening | None:
        return next((its for its in self.between(one.at, self._all[-1].at + 1) if its.text), None)

    def is_over(self, deed: Deed) -> bool:
        """A story that stops in the middle of an action must not tell its end."""
        return deed.is_whole and deed.end <= self._all[-1].at + 1


def is_life(one: Happening) -> bool:
    """A change of hit points, which the scenario neither hides nor words itself."""
    key = cast(CounterChanged, one.event).counter
    is_vital = key in scripts.life_counters(one.view.rules)
    return is_vital and bool(one.text) and not counter_at(one.view, key).says
