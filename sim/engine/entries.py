"""One entry of a schedule: an action, who does it and when, and what follows."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from attrs import frozen

from forklore.events.errors import ForkloreError
from forklore.sim.engine.actions import Action, Group, Outcome
from forklore.sim.engine.arguments import Arguments
from forklore.sim.engine.clock import ActionSkipped
from forklore.sim.engine.formulas import Formula, Reckoning, Scope
from forklore.sim.engine.names import ROLES
from forklore.sim.engine.reading import BAD, Reader, join, shown
from forklore.sim.engine.scripts import Script, follow_up
from forklore.sim.engine.settings import MAX_DAYS, REQUIRED, Refused, setting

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


class Entry:
    def __init__(self, terms: Terms, action: Action, arguments: Arguments, place: str) -> None:
        self.terms = terms
        self.action = action
        self.place = place
        self.first = terms.first or terms.every
        self._arguments = arguments
        self._follows = bool(terms.on_success or terms.on_failure)
        roles = (
            ("actor", terms.actor, terms.prefer),
            ("target", terms.target, terms.prefer_target),
        )
        self._roles = [(role, who, prefer) for role, who, prefer in roles if who]
        # A condition on a role narrows the choice for it. Any other is tested before choosing.
        mentioned = [role for role, _, _ in self._roles if terms.when and terms.when.mentions(role)]
        self._narrows = mentioned[-1] if mentioned else None

    def perform(self, step: "Step", member: str | None = None, asked: bool = False) -> Outcome:
        """Do it, if it applies. A refusal is an error only when a person `asked` for it."""
        outer = step.scope
        step.depth += 1
        try:
            step.spend(self.place)
            if member:
                step.scope = {**outer, "actor": member}
            if (self._roles or self.terms.when) and not self._cast(step, asked):
                return None
            outcome = self.action.run(step, **self._arguments.values(step))
        except Refused as refusal:
            if asked:
                raise
            step.emit(ActionSkipped(self.action.name, step.actor, str(refusal)))
            return None
        else:
            if not self._follows:
                return outcome
            places = self.terms.on_success.place, self.terms.on_failure.place
            return step.then(outcome, follow_up, on_success=places[0], on_failure=places[1])
        finally:
            step.scope = outer
            step.depth -= 1

    def _cast(self, step: "Step", asked: bool) -> bool:
        """Put the actor and the target in scope. False if the entry does not apply."""
        if self.terms.when and not self._narrows and not self._holds(step, step.scope):
            return False
        outer = step.scope
        for role, who, prefer in self._roles:
            options = self._candidates(step, role, who, outer, asked)
            if role == self._narrows:
                options = [one for one in options if self._holds(step, {**step.scope, role: one})]
            if not options:
                return False
            if len(options) == 1:
                step.scope = {**step.scope, role: options[0]}
                continue
            scopes = {one: {**step.scope, role: one} for one in options}
            best = max(options, key=lambda one: prefer.of(step, scopes[one])) if prefer else None
            chooser = step.actor if role == "target" else None
            step.scope = scopes[step.choose(f"{self.action.name}.{role}", chooser, options, best)]
        return True

    def _candidates(
        self, step: "Step", role: str, who: str, outer: Scope, asked: bool
    ) -> list[str]:
        if who in ROLES:
            if outer.get(who) is None:
                raise ForkloreError(f"{self.place}: there is no {who} here")
            return [str(outer[who])]
        cast = step.rules.cast
        members = list(cast.members(step, who))
        if (role == "actor" and self.action.passive) or (role == "target" and members == [who]):
            able = members
        else:
            able = [one for one in members if not cast.unable(step, one)]
            able = [one for one in able if role == "actor" or one != step.actor]
        if asked and not able:
            alone = cast.unable(step, who) if members == [who] else None
            raise Refused(alone or f"nobody from '{who}' is able to be the {role}")
        return able

    def _holds(self, step: "Step", scope: Scope) -> bool:
        assert self.terms.when
        outer, step.scope = step.scope, scope
        holds = step.value(self.terms.when, f"{self.action.name}.when")
        step.scope = outer
        return bool(holds)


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
