"""One entry of a schedule: an action, who does it and when, and what follows."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from attrs import frozen

from forklore.events.errors import ForkloreError
from forklore.sim.dice.syntax import MAX_NESTING
from forklore.sim.engine.actions import Action, Group, Outcome
from forklore.sim.engine.arguments import Arguments
from forklore.sim.engine.casting import Casting
from forklore.sim.engine.clock import ActionSkipped
from forklore.sim.engine.fields import join
from forklore.sim.engine.formulas import Formula, Reckoning
from forklore.sim.engine.names import ROLES
from forklore.sim.engine.reading import BAD, Reader, shown
from forklore.sim.engine.scripts import Script, follow_up
from forklore.sim.engine.settings import MAX_DAYS, MAX_EVENTS_A_DAY, REQUIRED, Refused, setting

if TYPE_CHECKING:
    from forklore.sim.engine.rules import Rules
    from forklore.sim.engine.step import Step


@frozen
class Terms:
    """The keys that any entry may have, beside its action's own arguments."""

    action: str = setting(REQUIRED, "what is done")
    when: Formula | None = setting(None, "do it only if this holds")
    every: int = setting(1, "do it every so many days", min=1, max=MAX_DAYS)
    first: int | None = setting(None, "the first day to do it; by default, `every`", min=1)
    actor: str | None = setting(None, "who does it; from a side or a kind, one is chosen")
    group: Group | None = setting(None, "a side or a kind, each of whom does it in turn")
    target: str | None = setting(None, "whom it is done to; from a side or a kind, one is chosen")
    prefer: Reckoning | None = setting(None, "choose the actor for whom this is highest")
    prefer_target: Reckoning | None = setting(None, "choose the target for whom this is highest")
    on_success: Script = setting([], "entries that follow if the action succeeds")
    on_failure: Script = setting([], "entries that follow if the action fails")

    def __attrs_post_init__(self) -> None:
        if self.actor and self.group:
            raise ValueError("give 'actor' or 'group', not both")
        if self.prefer and not self.actor:
            raise ValueError("'prefer' chooses within a side, so it needs 'actor'")
        if self.prefer_target and not self.target:
            raise ValueError("'prefer_target' chooses within a side, so it needs 'target'")


Turn: TypeAlias = tuple[str | None, int, int]
"""The member of a group whose turn it is, and the entry and the member that come after."""


class Entry:
    """`script` and `index` say where it stands. A person's action stands nowhere."""

    def __init__(self, terms: Terms, action: Action, arguments: Arguments, place: str) -> None:
        self.action = action
        self.place = place
        self.stands_at("", 0)
        self._first, self._every = terms.first or terms.every, terms.every
        self.is_daily = self._first == self._every == 1
        self._group = terms.group
        self._run = action.run
        self.arguments = arguments
        self._casting = (
            Casting(terms, action, place) if terms.actor or terms.target or terms.when else None
        )
        follows = terms.on_success or terms.on_failure
        self._follows = (terms.on_success.place, terms.on_failure.place) if follows else None

    def stands_at(self, script: str, index: int) -> None:
        self.script, self.index = script, index
        self._one_turn = ((None, index + 1, 0),)

    @property
    def is_sure(self) -> bool:
        """Whether it is done whenever it is reached, whatever the day and whoever is about."""
        return self.is_daily and not self._casting and not self._group

    def falls_on(self, day: int) -> bool:
        return day >= self._first and (day - self._first) % self._every == 0

    def turns(self, step: "Step", first: int) -> Iterable[Turn]:
        """It is done once, or by each able member of its group, from the `first` on."""
        return self._one_turn if self._group is None else self._in_turn(step, self._group, first)

    def perform(self, step: "Step", member: str | None = None, asked: bool = False) -> Outcome:
        """Do it, if it applies. A refusal is an error only when a person `asked` for it."""
        outer = step.scope
        step.depth += 1
        step.spent += 1
        try:
            if step.depth > MAX_NESTING or step.spent > MAX_EVENTS_A_DAY:
                raise self._runaway(step)
            if member:
                step.scope = {**outer, "actor": member}
            if self._casting and not self._casting.cast(step, asked):
                return None
            outcome = self._run(step, **self.arguments.values(step))
        except Refused as refusal:
            if asked:
                raise
            step.emit(ActionSkipped(self.action.name, step.actor, str(refusal)))
            return None
        else:
            if self._follows is None:
                return outcome
            on_success, on_failure = self._follows
            return step.then(outcome, follow_up, on_success=on_success, on_failure=on_failure)
        finally:
            step.scope = outer
            step.depth -= 1

    def _in_turn(self, step: "Step", group: str, first: int) -> Iterator[Turn]:
        cast, passive = step.rules.cast, self.action.passive
        members = cast.members(step, group)
        for at in range(first, len(members)):
            if passive or not cast.unable(step, members[at]):
                yield members[at], self.index, at + 1

    def _runaway(self, step: "Step") -> ForkloreError:
        if step.depth > MAX_NESTING:
            return ForkloreError(
                f"{self.place}: actions nest deeper than the limit of {MAX_NESTING}"
            )
        return ForkloreError(f"{self.place}: a day is limited to {MAX_EVENTS_A_DAY:,} events")


def read_entry(
    rules: "Rules", data: Any, place: str, reader: Reader, given: frozenset[str]
) -> Entry | None:
    """`given` holds the roles that are filled before the entry is reached."""
    if not isinstance(data, Mapping) or not isinstance(data.get("action"), str):
        found = "no 'action'" if isinstance(data, Mapping) else shown(data)
        reader.problem(place, f'expected an entry such as {{ action = "note" }}, found {found}')
        return None
    try:
        action = rules.action(data["action"])
    except ForkloreError as error:
        reader.problem(join(place, "action"), str(error))
        return None
    # An action's own argument wins over a common key of the same name.
    own = data.keys() - {"action"} if action.takes_any else action.parameters.keys() - ROLES
    common = {key: value for key, value in data.items() if key not in own}
    terms = reader.instance(Terms, common, place, also=list(action.parameters))
    arguments = Arguments(action, data, place, reader)
    if terms is BAD:
        return None
    for role in ROLES:
        if getattr(terms, role) not in (None, *ROLES):
            reader.read(Group, data[role], join(place, role))
    filled = given | (common.keys() & ROLES) | ({"actor"} if terms.group else set())
    terms.on_success.given = terms.on_failure.given = filled
    for role in ROLES:
        field = action.parameters.get(role)
        if role not in filled and field and field.default is REQUIRED:
            reader.problem(place, f"the action '{action.name}' needs '{role}'")
    return Entry(terms, action, arguments, place)
