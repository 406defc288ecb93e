"""Picking an entry's actor and target, and testing its `when`."""

from collections.abc import Callable, Sequence

from attrs import frozen

from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.settings import setting
from forklore.sim.engine.core.actions import ROLES, Action, Group, Refused
from forklore.sim.engine.core.clock import Scope
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.language.formulas import Formula, Preference
from forklore.sim.engine.language.warn.expressions import needs_them_down


@frozen
class Roles:
    """The keys by which an entry says whether it applies, and to whom."""

    when: Formula | None = setting(None, "do it only if this holds")
    actor: str | None = setting(None, "who does it; from a side or a kind, one is chosen")
    group: Group | None = setting(None, "a side or a kind, each of whom does it in turn")
    target: str | None = setting(None, "whom it is done to; from a side or a kind, one is chosen")
    prefer: Preference | None = setting(None, "choose the actor for whom this is highest")
    prefer_target: Preference | None = setting(None, "choose the target for whom this is highest")

    def __attrs_post_init__(self) -> None:
        if self.actor and self.group:
            raise ValueError("give 'actor' or 'group', not both")
        if self.prefer and not self.actor:
            raise ValueError("'prefer' chooses within a side, so it needs 'actor'")
        if self.prefer_target and not self.target:
            raise ValueError("'prefer_target' chooses within a side, so it needs 'target'")

    def never_holds(self, action: Action, is_one: Callable[[str], bool]) -> str | None:
        """Why `when` could never hold, if it asks for the fallen where only the standing are."""
        actors = None if action.passive or action.while_down else self.actor or self.group
        targets = self.target if self.target and not is_one(self.target) else None
        for role, who in (("actor", actors), ("target", targets)):
            if self.when and who and who not in ROLES and needs_them_down(self.when.tree, role):
                return f"it never holds, since only the standing of '{who}' can be the {role}"
        return None


class RolePicker:
    def __init__(self, roles: Roles, action: Action, place: str) -> None:
        self._action = action
        self._place = place
        self._when = roles.when
        self._purpose = f"{action.name}.when"
        given = (
            ("actor", roles.actor, roles.prefer),
            ("target", roles.target, roles.prefer_target),
        )
        self.roles = [(role, who, prefer) for role, who, prefer in given if who]
        # A condition on a role narrows the choice for it. Any other is tested before choosing.
        mentioned = [role for role, _, _ in self.roles if roles.when and roles.when.mentions(role)]
        self.narrows = mentioned[-1] if mentioned else None

    def pick(self, step: Step, asked: bool) -> bool:
        """Put the actor and the target in scope. False if the entry does not apply."""
        when, outer = self._when, step.scope
        if when and not self.narrows and not when.value(step, self._purpose):
            return False
        for role, who, prefer in self.roles:
            options = self._candidates(step, role, who, outer, asked)
            if when and role == self.narrows:
                options = [one for one in options if self._holds_for(step, when, role, one)]
            if not options:
                return False
            chosen = options[0] if len(options) == 1 else self._choose(step, role, options, prefer)
            step.scope = {**step.scope, role: chosen}
        return True

    def _candidates(
        self, step: Step, role: str, who: str, outer: Scope, asked: bool
    ) -> Sequence[str]:
        if who in ROLES:
            if outer.get(who) is None:
                raise ForkloreError(f"{self._place}: there is no {who} here")
            return [str(outer[who])]
        cast = step.rules.cast
        if role == "actor" and self._action.while_down:
            able: Sequence[str] = [
                one for one in cast.members(step, who) if not self._action.unable(step, one)
            ]
        elif role == "actor":
            able = cast.members(step, who) if self._action.passive else cast.able(step, who)
        else:
            able = [who] if cast.is_one(step, who) else cast.able(step, who, but=step.actor)
        if asked and not able:
            alone = cast.unable(step, who) if cast.is_one(step, who) else None
            raise Refused(alone or f"nobody from '{who}' is able to be the {role}")
        return able

    def _holds_for(self, step: Step, when: Formula, role: str, who: str) -> bool:
        outer = step.scope
        step.scope = {**outer, role: who}
        back = step.trail and step.trail.enter((role, who))
        holds = when.value(step, self._purpose)
        if back:
            step.back_to(back)
        step.scope = outer
        return bool(holds)

    def _choose(
        self, step: Step, role: str, options: Sequence[str], prefer: Preference | None
    ) -> str:
        def sees(one: str) -> Scope:
            return {**step.scope, role: one}

        liked: str | dict[str, int] | None = None
        if prefer:
            scores = {one: prefer.of(step, sees(one)) for one in options}
            liked = best = max(options, key=scores.__getitem__)
            if prefer.draws and prefer.draws.of(step, sees(best)):
                liked = {one: 1 for one in options if scores[one] == scores[best]}
        chooser = step.actor if role == "target" else None
        purpose, site = f"{self._action.name}.{role}", f"{self._place}.{role}"
        return step.choose(purpose, chooser, options, liked, sees=sees, site=site)
