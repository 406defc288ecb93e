"""The rules around an action, in the order of `systems/blocks/rules/actions.py`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from forklore.sim.compiled.blocks.actions import argument
from forklore.sim.compiled.blocks.conditions import Countdown
from forklore.sim.compiled.blocks.rules.lineup import Lineup
from forklore.sim.compiled.lowering.calls import ActionCall, fitted, is_unable, meanings_of
from forklore.sim.compiled.lowering.events import settling
from forklore.sim.compiled.lowering.program import UNIT, NotCompiled
from forklore.sim.compiled.lowering.values.expressions import Scope
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import FOUND, NUMBER, TEXT, member_of
from forklore.sim.engine.language.typed import form
from forklore.sim.systems.blocks.rules.names import ARGS
from forklore.sim.systems.blocks.rules.subjects import Watched, action_named

Lower = Callable[[ActionCall], object]


def register(lineup: Lineup) -> None:
    program = lineup.program
    for name in dict.fromkeys(name for trigger, name in lineup.rows if trigger != "on"):
        watched = action_named(program.rules, name)
        program.arounds[name] = around = Around(lineup, watched, len(program.arounds) + 1)
        if watched.is_scenarios and ("before", name) in lineup.rows:
            program.unit(("before", name), partial(around.write_function, is_resumed=True))
        if ("after", name) in lineup.rows:
            program.unit(("after", name), around.write_resumed_after)


class Around:
    """Called with an action's call and the function that lowers it, it writes both it and its rules."""

    def __init__(self, lineup: Lineup, watched: Watched, number: int) -> None:
        self._lineup, self._program = lineup, lineup.program
        self.watched, self.number = watched, number
        for trigger in ("before", "instead", "after"):
            names = (ARGS + fold(name) for name in watched.args)
            self.layout = lineup.lay_out((trigger, watched.name), names)

    def __call__(self, call: ActionCall, lower: Lower) -> None:
        program, values = self._program, [self._given(call, name) for name in self.watched.args]
        at_hand = program.let(f"new_list({len(self.layout)})")
        for name, value in zip(self.watched.args, values, strict=True):
            program.line(f"{self._cell(at_hand, name)} = {value}")
        if self.watched.is_scenarios and not call.is_systems:
            function = program.function(("around", self.number), UNIT, self.write_function)
            call.ends_with(f"{function}({call.scope.but(at_hand=at_hand).passed_on})")
            program.leave_if_ended()
        else:
            call.ends_with(self._write(call, lower, at_hand))

    def write_function(self, is_resumed: bool = False) -> None:
        """A scenario's own action has all of its arguments at hand, so all its calls share this."""
        program, action = self._program, self.watched.action
        computed = {name: self._cell("at_hand", name) for name in self.watched.args}
        call = ActionCall(Scope.of(program), action, {}, computed, "outcome", ExitStack(), [])
        call = call._replace(is_counted=program.is_profiled)
        system, _, name = self.watched.name.partition(".")
        outcome = self._write(call, program.actions[system, name], "at_hand", is_resumed)
        program.line(f"return {outcome}")

    def write_resumed_after(self) -> None:
        """Its frame has the turns that are left, the action's outcome and what it returned. If the
        action has only just ended, it has only whether a system did it, for then no rule pauses.
        """
        program, scope = self._program, Scope.of(self._program)
        program.line("kept = frame", "frame = 0", "outcome = heap[kept + 1]")
        with program.block("if heap[kept] > 2"):
            given = f"heap[kept + 2], heap[kept + 3], heap[kept + 4], {self._how()}"
            program.line(f"outcome = play_after({given}, {scope.passed_on})")
            program.leave_if_ended()
            self._countdown("after", scope).end(scope.depth)
            program.line("return outcome")
        program.line("is_systems = heap[kept + 2]", "cannot_pause += is_systems")
        self._after(scope, "outcome", can_pause=True)
        program.line("cannot_pause -= is_systems", "return outcome")

    def _write(self, call: ActionCall, lower: Lower, at_hand: str, is_resumed: bool = False) -> str:
        program, scope = self._program, call.scope.but(at_hand=at_hand)
        outcome, can_pause = program.let("UNPLAYED"), not call.is_systems
        is_own = "0"
        if self._has("instead") and not (call.is_systems or is_resumed):
            is_own = program.let(f"is_replaced({self._call(scope)})")
        countdown = self._countdown("after", scope)
        if not is_resumed:
            countdown.begin(unless=is_own)
        if is_resumed:
            program.line("must_stand = heap[frame + 2]", "left = heap[frame + 3]", "frame = 0")
            self._ahead(scope, outcome, "left", "must_stand", can_pause)
        elif self._has("before") or self._has("instead"):
            self._begin(call, lower, scope, outcome, is_own)
        with program.block(f"if {outcome} == UNPLAYED"):
            outer = program.let("link_now")
            program.line(f"if {is_own}: enter_own_body()", "returned = MISSING")
            with settling(program, scope.depth):
                self._body(call, lower, at_hand, outcome)
            program.line(f"if {is_own}: leave_link({outer})")
        with program.block(f"if {outcome} == STOPPED"):
            program.line(f"{outcome} = NEITHER", "returned = MISSING")
            countdown.end(scope.depth, by=0, unless=is_own)
        if self._has("after"):
            with program.block(f"elif not {is_own}"):
                self._after(scope, outcome, can_pause)
        return outcome

    def _begin(
        self, call: ActionCall, lower: Lower, scope: Scope, outcome: str, is_own: str
    ) -> None:
        program, action = self._program, self.watched.action
        with program.block(f"if not {is_own}"):
            # Those instead of it are lined up here only to see if there are any.
            mark = program.let("stack_top")
            before = program.let(self._turns("before", scope))
            countdown = self._countdown("before", scope)
            is_ahead = f"({before} or {countdown.is_due or 0})"
            with program.block(f"if {is_ahead} or {self._turns('instead', scope)}"):
                program.line(f"{outcome} = STOPPED")
                self._try(call, lower, f"{outcome} = UNPLAYED")
                with program.block(f"if {outcome} == UNPLAYED"):
                    countdown.begin()
                    must_stand = f"{is_ahead} and {self._can_act(scope)}"
                    must_stand = program.let("0" if action.passive else must_stand)
                    self._ahead(scope, outcome, before, must_stand, not call.is_systems)
                program.line(f"unstack({mark})")

    def _ahead(
        self, scope: Scope, outcome: str, before: str, must_stand: str, can_pause: bool
    ) -> None:
        """The rules before it, and one instead of it."""
        program = self._program
        with program.block(f"if {before}"), self._pausing(can_pause and self.watched.is_scenarios):
            program.line(f"play_turns({before}, {scope.passed_on}, 0)")
        self._countdown("before", scope).end(scope.depth)
        program.line(f"if {must_stand} and not {self._can_act(scope)}: {outcome} = STOPPED")
        if self._has("instead"):
            with program.block("else"), self._pausing(can_pause):
                turns = self._turns("instead", scope)
                program.line(
                    f"{outcome} = play_turns({turns}, {scope.passed_on}, {self._call(scope)})"
                )

    def _try(self, call: ActionCall, lower: Lower, if_allowed: str) -> None:
        """Write its code as far as its last refusal, before which it has changed nothing."""
        program, ends = self._program, [(0, "")]
        with program.aside() as lines, ExitStack() as rest:
            lower(call._replace(outcome=program.fresh(), rest=rest, refusals=ends, is_trial=True))
        count, indent = ends[-1]
        if any("ask(" in line for line in lines[:count]):
            raise NotCompiled(f"a rule plays ahead of '{call.action.name}'")
        program.line(*lines[:count], indent + if_allowed)

    def _body(self, call: ActionCall, lower: Lower, at_hand: str, outcome: str) -> None:
        program, computed = self._program, dict(call.computed)
        for name in () if self.watched.is_scenarios else self._changed():
            cell = self._cell(at_hand, name)
            if self.watched.args[name] == NUMBER and call.has(name):
                computed[name] = fitted(call, name, cell)
            elif (self.watched.name, name) in program.plain_arguments:
                computed[name] = self._for_a_kernel(call, name, cell)
            else:
                program.line(f"if {cell} != {self._given(call, name)}: hand_over()")
        program.line(f"{outcome} = STOPPED")
        with ExitStack() as rest:
            own = program.let("NEITHER")
            lower(call._replace(computed=computed, outcome=own, rest=rest, refusals=[]))
            program.line(f"{outcome} = {own}")

    def _for_a_kernel(self, call: ActionCall, name: str, cell: str) -> str:
        """A text, or a number that was left out, and is `MISSING` if it still is."""
        program = self._program
        if self.watched.args[name] == NUMBER:
            value = program.let("MISSING")
            with program.block(f"if {cell}"):
                program.line(f"{value} = {fitted(call, name, cell)}")
            return value
        is_known = program.by_text(dict.fromkeys(meanings_of(call, name) or (), 1), cell)
        is_known = is_known if self.watched.args[name] == TEXT else "0"
        program.line(f"if {cell} != {self._given(call, name)} and not {is_known}: hand_over()")
        return cell

    def _after(self, scope: Scope, outcome: str, can_pause: bool) -> None:
        program, how = self._program, self._how()
        turns = program.let(self._turns("after", scope))
        with program.block(f"if {turns}"), self._pausing(can_pause):
            program.line(
                f"heap[{scope.at_hand} + RESULT_AT] = result_of({outcome}, returned, {how})",
                f"{outcome} = play_after({turns}, {outcome}, returned, {how}, {scope.passed_on})",
            )
        self._countdown("after", scope).end(scope.depth)

    def _countdown(self, trigger: str, scope: Scope) -> Countdown:
        return Countdown(self._program, (trigger, self.watched.name), scope.actor)

    def _how(self) -> str:
        kind = self.watched.result(self._program.rules)
        if member_of(kind or ""):
            raise NotCompiled(
                f"a rule plays after '{self.watched.action.name}', which gives a list"
            )
        return {None: "BY_SUCCESS", NUMBER: "BY_NUMBER", FOUND: "BY_FOUND"}.get(kind, "BY_OTHER")

    def _changed(self) -> list[str]:
        """The arguments that a rule may change."""
        rules = self._lineup.rules.get(("before", self.watched.name), {}).values()
        programs = filter(None, (rule.do.program for rule in rules))
        statements = (one.statement for program in programs for one in program.instructions)
        names = {one.name for one in statements if isinstance(one, form.SetAtHand)}
        return [name for name in self.watched.args if ARGS + fold(name) in names]

    def _given(self, call: ActionCall, name: str) -> str:
        program, kind = self._program, self.watched.args[name]
        if self.watched.is_scenarios:
            return argument(call, name)
        if kind == NUMBER or name in call.computed or not call.has(name):
            return call.number(name, "0")
        if kind != TEXT and call.given(name) not in program.slots:
            raise NotCompiled(f"it gives '{call.action.name}' its {name} by name")
        return program.number((program.texts if kind == TEXT else program.slots)[call.given(name)])

    @contextmanager
    def _pausing(self, can_pause: bool) -> Iterator[None]:
        self._program.line(*["cannot_pause += 1"] * (not can_pause))
        yield
        if can_pause:
            self._program.leave_if_ended()
        else:
            self._program.line("cannot_pause -= 1")

    def _can_act(self, scope: Scope) -> str:
        who, unable = scope.actor, is_unable(self._program, self.watched.action, scope.actor)
        return f"(not {who} or not {unable} or {who} == owner_now())"

    def _cell(self, at_hand: str, name: str) -> str:
        return f"heap[{at_hand} + {self.layout[ARGS + fold(name)]}]"

    def _call(self, scope: Scope) -> str:
        return f"call_of({self.number}, {scope.actor}, {scope.target})"

    def _has(self, trigger: str) -> bool:
        return (trigger, self.watched.name) in self._lineup.rows

    def _turns(self, trigger: str, scope: Scope) -> str:
        return self._lineup.turns((trigger, self.watched.name), scope.actor, scope.target)
