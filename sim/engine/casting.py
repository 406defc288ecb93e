"""Whether an entry applies now, and who its actor and its target are."""

from typing import TYPE_CHECKING

from forklore.events.errors import ForkloreError
from forklore.sim.engine.actions import Action
from forklore.sim.engine.formulas import Formula, Reckoning, Scope
from forklore.sim.engine.names import ROLES
from forklore.sim.engine.settings import Refused

if TYPE_CHECKING:
    from forklore.sim.engine.entries import Terms
    from forklore.sim.engine.step import Step


class Casting:
    def __init__(self, terms: "Terms", action: Action, place: str) -> None:
        self._action = action
        self._place = place
        self._when = terms.when
        self._purpose = f"{action.name}.when"
        roles = (
            ("actor", terms.actor, terms.prefer),
            ("target", terms.target, terms.prefer_target),
        )
        self._roles = [(role, who, prefer) for role, who, prefer in roles if who]
        # A condition on a role narrows the choice for it. Any other is tested before choosing.
        mentioned = [role for role, _, _ in self._roles if terms.when and terms.when.mentions(role)]
        self._narrows = mentioned[-1] if mentioned else None

    def cast(self, step: "Step", asked: bool) -> bool:
        """Put the actor and the target in scope. False if the entry does not apply."""
        when, outer = self._when, step.scope
        if when and not self._narrows and not step.value(when, self._purpose):
            return False
        for role, who, prefer in self._roles:
            options = self._candidates(step, role, who, outer, asked)
            if when and role == self._narrows:
                options = [one for one in options if self._holds_for(step, when, role, one)]
            if not options:
                return False
            chosen = options[0] if len(options) == 1 else self._choose(step, role, options, prefer)
            step.scope = {**step.scope, role: chosen}
        return True

    def _candidates(
        self, step: "Step", role: str, who: str, outer: Scope, asked: bool
    ) -> list[str]:
        if who in ROLES:
            if outer.get(who) is None:
                raise ForkloreError(f"{self._place}: there is no {who} here")
            return [str(outer[who])]
        cast = step.rules.cast
        if role == "actor":
            able = cast.members(step, who) if self._action.passive else cast.able(step, who)
        elif (able := cast.members(step, who)) != [who]:
            actor = step.actor
            able = [one for one in cast.able(step, who) if one != actor]
        if asked and not able:
            alone = cast.unable(step, who) if cast.members(step, who) == [who] else None
            raise Refused(alone or f"nobody from '{who}' is able to be the {role}")
        return able

    def _holds_for(self, step: "Step", when: Formula, role: str, who: str) -> bool:
        outer = step.scope
        step.scope = {**outer, role: who}
        holds = step.value(when, self._purpose)
        step.scope = outer
        return bool(holds)

    def _choose(self, step: "Step", role: str, options: list[str], prefer: Reckoning | None) -> str:
        best = None
        if prefer:
            best = max(options, key=lambda one: prefer.of(step, {**step.scope, role: one}))
        chooser = step.actor if role == "target" else None
        return step.choose(f"{self._action.name}.{role}", chooser, options, best)
