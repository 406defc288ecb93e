"""A list of entries, played in order. It can pause in a long action and go on in a later step."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from forklore.sim.engine.actions import Outcome, Paused
from forklore.sim.engine.fields import Custom, join
from forklore.sim.engine.formulas import Scope
from forklore.sim.engine.names import ROLES
from forklore.sim.engine.reading import Reader, shown

if TYPE_CHECKING:
    from forklore.sim.engine.entries import Entry
    from forklore.sim.engine.rules import Rules
    from forklore.sim.engine.step import Step


class Script(Custom):
    """Entries in a scenario. `place` is its dotted path, by which a paused step finds it again."""

    __slots__ = ("data", "entries", "given", "place")

    def __init__(self, data: Any, place: str) -> None:
        self.data = data
        self.place = place
        self.entries: list[Entry] = []
        self.given = frozenset(ROLES)

    def __bool__(self) -> bool:
        return bool(self.data)

    @classmethod
    def read(cls, data: Any, place: str, reader: Reader) -> Self:
        if not isinstance(data, list | tuple):
            hint = f"; start each with [[{place}]]" if "." not in place else ""
            reader.problem(place, f"expected a list of entries, found {shown(data)}{hint}")
            data = []
        script = cls(data, place)
        if data:
            reader.later(lambda rules: script._bind(rules, reader))
        return script

    def _bind(self, rules: "Rules", reader: Reader) -> None:
        rules.scripts[self.place] = self
        for at, data in enumerate(self.data, 1):
            if entry := rules.read_entry(data, join(self.place, at), reader, self.given):
                entry.stands_at(self.place, at - 1)
                self.entries.append(entry)
                if entry.action.for_people:
                    cause = (
                        f"'{entry.action.name}' is for `forklore record`, and cannot be scheduled"
                    )
                    reader.problem(entry.place, cause)


def play_script(
    step: "Step",
    success: bool | None,
    script: str,
    need: int | None = None,
    entry: int = 0,
    member: int = 0,
    passed: int = 0,
    last: bool | None = None,
) -> Outcome:
    """The outcome is whether `need` entries succeeded, or else that of the last to have one."""
    if success is not None:
        passed, last = passed + (success and need is not None), success
    found = step.rules.scripts.get(script)
    for one in found.entries[entry:] if found is not None else ():
        if one.is_daily or one.falls_on(step.day):
            for who, next_entry, next_member in one.turns(step, member):
                outcome = one.perform(step, who)
                if isinstance(outcome, Paused):
                    where: Scope = {"script": script, "entry": next_entry, "member": next_member}
                    return step.then(
                        outcome, play_script, need=need, passed=passed, last=last, **where
                    )
                if outcome is not None:
                    passed, last = passed + (outcome and need is not None), outcome
        member = 0
    return last if need is None else passed >= need


def follow_up(step: "Step", success: bool | None, on_success: str, on_failure: str) -> Outcome:
    """What follows an entry does not change the entry's own outcome."""
    if success is None:
        return None
    followed = play_script(step, None, on_success if success else on_failure)
    return step.then(followed, keep_outcome, outcome=success)


def keep_outcome(step: "Step", success: bool | None, outcome: bool | None) -> Outcome:
    return outcome


STAGES: dict[str, Callable[..., Outcome]] = {
    "script": play_script,
    "follow-up": follow_up,
    "outcome": keep_outcome,
}
