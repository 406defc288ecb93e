"""A script, or a list of entries that are played in order. It can pause, and go on later."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from attrs import frozen

from forklore.events.errors import ForkloreError
from forklore.sim.dice.syntax import Node, walk
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import BAD
from forklore.sim.engine.config.kinds import REQUIRED, Custom
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.problems import Problem, join, shown
from forklore.sim.engine.config.settings import setting
from forklore.sim.engine.core.actions import ROLES, Action, Group, Outcome, Paused
from forklore.sim.engine.core.clock import Scalar
from forklore.sim.engine.core.facts import NUMBER, Kind
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.language.arguments import Arguments
from forklore.sim.engine.language.check.context import AlreadyReported
from forklore.sim.engine.language.check.statements import ScriptChecker
from forklore.sim.engine.language.entries.entry import Entry, EntryKeys
from forklore.sim.engine.language.interpret.statements import Program, go_on, go_on_after
from forklore.sim.engine.language.names import NamedRules
from forklore.sim.engine.language.parse.parser import parse_script
from forklore.sim.engine.language.parse.tree import Mistake
from forklore.sim.engine.language.typed.form import TOO_DEEP, Invoke, SetAtHand

_NO_KEYS = EntryKeys()
_RETURN = re.compile(r"\breturn\b")


class Script(Custom):
    """`place` is its dotted path, by which a paused step finds it again.

    Text has a `program`, which a day's schedule plays as its one entry.
    """

    def __init__(self, data: Any) -> None:
        self.data = data
        self.place = ""
        self.entries: list[Entry] = []
        self.given = frozenset(ROLES)
        self.program: Program | None = None
        self.returns: Kind | None = None
        self.changes_at_hand: list[SetAtHand] = []
        self._is_checked = self._is_in_circle = False
        self._has_return = isinstance(data, str) and bool(_RETURN.search(data))
        self._unbound: Callable[[NamedRules], None] | None = None

    def __bool__(self) -> bool:
        return bool(self.data)

    def settle(self, place: str, binder: Binder) -> None:
        self.place = place
        if not isinstance(self.data, list | tuple | str):
            hint = f"; start each with [[{place}]]" if "." not in place else ""
            binder.problem(
                place,
                f"expected a script in quotes or a list of entries, found {shown(self.data)}{hint}",
            )
        elif self.data:
            self._unbound = partial(self._bind, binder=binder)
            binder.later(self.bind)

    def bind(self, rules: NamedRules) -> None:
        bind, self._unbound = self._unbound, None
        if bind:
            bind(rules)

    def actions(self) -> Iterator[Action]:
        """Those that it calls itself."""
        if self.program is None:
            return (entry.action for entry in self.entries)
        return (node.action for node in self.nodes() if isinstance(node, Invoke))

    def nodes(self) -> Iterator[Node]:
        """All of its typed form, if it is a text that has passed its checks."""
        return walk(*self.program.body if self.program else ())

    def kind_returned(self, rules: NamedRules) -> Kind | None:
        """For a caller that is being checked, perhaps before this one or in the middle of it."""
        if not self._has_return:
            return None
        self.bind(rules)
        if not self._is_checked:
            self._is_in_circle = True
            return NUMBER
        if self.program is None:
            raise AlreadyReported
        return self.returns

    def play(self, step: Step, need: int | None = None, **at_hand: Scalar) -> Outcome:
        """Play it, with `actor=`, `target=` or other names at hand.

        It may hold a long action, so return the outcome or pass it to `step.then`.
        """
        if step.reached is not None:
            step.reached.add(self.place)
        if not self.entries:
            return None
        outer = step.scope
        if at_hand:
            step.scope = {**outer, **at_hand}
        outcome = play_script(step, None, self.place, need)
        step.ended_in, step.scope = step.scope, outer
        return outcome

    def play_after(self, step: Step, outcome: Outcome) -> Outcome:
        """Play it once something else is over. If it has no outcome of its own, that one stands."""
        if not self.entries:
            return outcome
        return step.then(outcome, play_script, script=self.place, need=None)

    def _bind(self, rules: NamedRules, binder: Binder) -> None:
        rules.scripts[self.place] = self
        if isinstance(self.data, str):
            self._check(rules, binder)
            return
        for at, data in enumerate(self.data, 1):
            if entry := read_entry(rules, data, join(self.place, at), binder, self.given):
                entry.set_position(self.place, at - 1)
                self.entries.append(entry)
                if entry.action.for_people:
                    cause = (
                        f"'{entry.action.name}' is for a person to record, and cannot be scheduled"
                    )
                    binder.problem(entry.place, cause)

    def _check(self, rules: NamedRules, binder: Binder) -> None:
        def placed(mistakes: list[Mistake]) -> list[Problem]:
            return [Problem.in_script(self.place, str(m), self.data, m.at or 0) for m in mistakes]

        language = binder.languages.at(self.place)
        checker = ScriptChecker(rules, self.place, self.data, language, self.given)
        try:
            body = checker.block(parse_script(self.data))
        except Mistake as mistake:
            checker.mistakes.append(mistake)
        except RecursionError:
            checker.mistakes.append(Mistake(TOO_DEEP))
        if self._is_in_circle and checker.returns not in (None, NUMBER):
            cause = "an action that calls itself, even through others, can return only a number"
            checker.mistakes.append(Mistake(cause, self.data.index("return")))
        binder.problems += placed(checker.mistakes)
        binder.warnings += placed(checker.warnings)
        self.returns, self._is_checked = checker.returns, True
        if not checker.mistakes:
            self.changes_at_hand = checker.changes_at_hand
            self.program = Program(body, self.place, self.data, rules)
            action = Action("script", self.program.play, "", {})
            arguments = Arguments(action, {}, self.place, binder)
            self.entries.append(Entry(_NO_KEYS, action, arguments, self.place, None))
            self.entries[0].set_position(self.place, 0)


@frozen
class _AllKeys(EntryKeys):
    """The keys that any entry may have, beside its action's own arguments."""

    action: str = setting(REQUIRED, "what is done")
    on_success: Script = setting([], "entries that follow if the action succeeds")
    on_failure: Script = setting([], "entries that follow if the action fails")


def read_entry(
    rules: NamedRules, data: Any, place: str, binder: Binder, given: frozenset[str]
) -> Entry | None:
    """`given` holds the roles that are filled before the entry is reached."""
    if not isinstance(data, Mapping) or not isinstance(data.get("action"), str):
        found = "no 'action'" if isinstance(data, Mapping) else shown(data)
        binder.problem(place, f'expected an entry such as {{ action = "note" }}, found {found}')
        return None
    try:
        action = rules.action(data["action"])
    except ForkloreError as error:
        binder.problem(join(place, "action"), str(error))
        return None
    # An action's own argument wins over a common key of the same name.
    own = data.keys() - {"action"} if action.takes_any else action.parameters.keys() - ROLES
    common = {key: value for key, value in data.items() if key not in own}
    keys = binder.read_part(_AllKeys, common, place, others=action.parameters)
    arguments = Arguments(action, data, place, binder)
    if keys is BAD:
        return None
    for role in ROLES:
        if getattr(keys, role) not in (None, *ROLES):
            binder.read(Group, data[role], join(place, role))
    filled = given | (common.keys() & ROLES) | ({"actor"} if keys.group else set())
    keys.on_success.given = keys.on_failure.given = filled
    for role in ROLES:
        field = action.parameters.get(role)
        if role not in filled and field and field.default is REQUIRED:
            binder.problem(place, f"the action '{action.name}' needs '{role}'")
    if cause := keys.never_holds(action, lambda who: fold(who) in rules.names.characters):
        binder.warnings.append(Problem(join(place, "when"), cause))
    follow = partial(_follow, keys) if keys.on_success or keys.on_failure else None
    return Entry(keys, action, arguments, place, follow)


def _follow(keys: _AllKeys, step: Step, outcome: Outcome) -> Outcome:
    on_success, on_failure = keys.on_success.place, keys.on_failure.place
    return step.then(outcome, follow_up, on_success=on_success, on_failure=on_failure)


def play_script(
    step: Step,
    success: bool | None,
    script: str,
    need: int | None = None,
    entry: int = 0,
    member: int = 0,
    passed: int = 0,
    last: bool | None = None,
    among: int | None = None,
) -> Outcome:
    """The outcome is whether `need` entries succeeded, or else that of the last to have one."""
    if success is not None:
        passed, last = passed + (success and need is not None), success
    found = step.rules.scripts.get(script)
    if found is not None and found.program and need is None and not entry:
        played: Outcome = found.program.play(step)
        return played
    for one in found.entries[entry:] if found is not None else ():
        if one.is_daily or one.falls_on(step.day):
            for who, next_entry, next_member, size in one.turns(step, member, among):
                outcome = one.perform(step, who)
                if isinstance(outcome, Paused):
                    where = {"script": script, "entry": next_entry, "member": next_member}
                    where |= {"among": size} if size else {}
                    return step.then(
                        outcome, play_script, need=need, passed=passed, last=last, **where
                    )
                if outcome is not None:
                    passed, last = passed + (outcome and need is not None), outcome
        member, among = 0, None
    step.returned = None  # what its last entry returned is not the list's to pass on
    return last if need is None else passed >= need


def follow_up(step: Step, success: bool | None, on_success: str, on_failure: str) -> Outcome:
    """What follows an entry does not change the entry's own outcome."""
    if success is None:
        return None
    followed = play_script(step, None, on_success if success else on_failure)
    return step.then(followed, keep_outcome, outcome=success)


def keep_outcome(step: Step, success: bool | None, outcome: bool | None) -> Outcome:
    return outcome


STAGES: dict[str, Callable[..., Outcome]] = {
    "script": play_script,
    "follow-up": follow_up,
    "outcome": keep_outcome,
    "line": go_on,
    "call": go_on_after,
}
