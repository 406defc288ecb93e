"""One entry of a schedule: an action, who does it and when, and what follows."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias

from attrs import evolve, frozen

from forklore.events.errors import ForkloreError
from forklore.sim.dice.syntax import MAX_NESTING
from forklore.sim.engine.config.settings import setting
from forklore.sim.engine.core.actions import ROLES, Action, Outcome, Refused
from forklore.sim.engine.core.clock import MAX_DAYS, MAX_EVENTS_A_DAY
from forklore.sim.engine.core.facts import PERSON
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.language.arguments import Arguments
from forklore.sim.engine.language.entries.roles import RolePicker, Roles
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.typed.form import AtHand


@frozen
class EntryKeys(Roles):
    every: int = setting(1, "do it every so many days", min=1, max=MAX_DAYS)
    first: int | None = setting(None, "the first day to do it; by default, `every`", min=1)


Follow: TypeAlias = Callable[[Step, Outcome], Outcome]
"""Plays what follows an entry's success or failure."""

Turn: TypeAlias = tuple[str | None, int, int, int | None]
"""The member of a group whose turn it is; the entry and the member that come after; and how many
the group had when its pass began, since those who join during it must wait for the next.
"""


class Entry:
    """`script` and `index` are its position. A person's action is in no script."""

    def __init__(
        self,
        keys: EntryKeys,
        action: Action,
        arguments: Arguments,
        place: str,
        follow: Follow | None,
    ) -> None:
        self.action = action
        self.place = place
        self.set_position("", 0)
        self.first, self.every = keys.first or keys.every, keys.every
        self.is_daily = self.first == self.every == 1
        self.group = keys.group
        self.keys = keys
        self._run = action.run
        self.arguments = arguments
        self.picker = (
            RolePicker(keys, action, place) if keys.actor or keys.target or keys.when else None
        )
        self._follow = follow

    def set_position(self, script: str, index: int) -> None:
        self.script, self.index = script, index
        self._one_turn = ((None, index + 1, 0, None),)

    def follow_strategy(self, rules: NamedRules) -> None:
        """Put the scenario's strategy in place of `prefer` and `prefer_target`."""
        for role, key in zip(ROLES, ("prefer", "prefer_target"), strict=True):
            who, habit = getattr(self.keys, role), getattr(self.keys, key)
            if who and who not in ROLES and not rules.cast.is_one(rules.start, who):
                site, purpose = f"{self.place}.{role}", f"{self.action.name}.{role}"
                prefer = rules.strategy.role(site, purpose, AtHand(PERSON, role), habit)
                if prefer is not habit:
                    self.keys = evolve(self.keys, **{key: prefer})
                    self.picker = RolePicker(self.keys, self.action, self.place)

    @property
    def is_sure(self) -> bool:
        """Whether it is done whenever it is reached, whatever the day and whoever is about."""
        return self.is_daily and not self.picker and not self.group

    def falls_on(self, day: int) -> bool:
        return day >= self.first and (day - self.first) % self.every == 0

    def turns(self, step: Step, first: int, among: int | None) -> Iterable[Turn]:
        """It is done once, or by each able member of its group, from the `first` on."""
        return (
            self._one_turn if self.group is None else self._in_turn(step, self.group, first, among)
        )

    def perform(self, step: Step, member: str | None = None, asked: bool = False) -> Outcome:
        """Do it, if it applies. A refusal is an error only when a person `asked` for it."""
        outer = step.scope
        back = step.trail and step.trail.enter((self._name(step), member), step.actor)
        step.depth += 1
        step.spent += 1
        try:
            if step.depth > MAX_NESTING or step.spent > MAX_EVENTS_A_DAY:
                raise ForkloreError(f"{self.place}: {step.runaway()}")
            if member:
                step.scope = {**outer, "actor": member}
            if self.picker and not step.and_settle(self.picker.pick, asked):
                return None
            if step.reached is not None:
                step.reached.add(self.place)
            outcome = step.perform(self._run, self.arguments.values(step))
        except Refused as refusal:
            if asked:
                raise
            step.skip(self.action.name, refusal)
            return None
        else:
            if step.trail:
                step.trail.leave(1)
            return self._follow(step, outcome) if self._follow else outcome
        finally:
            step.scope = outer
            step.depth -= 1
            if back:
                step.back_to(back)

    def _name(self, step: Step) -> Hashable:
        """On the trail. It outlasts a change of settings that puts other actions before it."""
        before = step.rules.scripts[self.script].entries[: self.index] if self.index else []
        alike = sum(one.action.name == self.action.name for one in before)
        return self.script, self.action.name, alike

    def _in_turn(self, step: Step, group: str, at: int, among: int | None) -> Iterator[Turn]:
        cast = step.rules.cast
        among = among or cast.size(step, group)
        if (action := self.action).passive or action.while_down:
            members = cast.members(step, group)
            for one in range(at, among):
                if action.passive or not action.unable(step, members[one]):
                    yield members[one], self.index, one + 1, among
            return
        while (found := cast.next_able(step, group, at)) and found[0] < among:
            at = found[0] + 1
            yield found[1], self.index, at, among
