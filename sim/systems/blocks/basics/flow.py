"""Actions that decide which other entries are played."""

from fractions import Fraction
from typing import Annotated

from attrs import evolve, frozen

from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.clock import MAX_EVENTS_A_DAY
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.kit import (
    About,
    Actor,
    ForkloreError,
    Formula,
    Outcome,
    PlainFormula,
    Preference,
    Refused,
    Rules,
    Script,
    Step,
    setting,
)
from forklore.sim.engine.language.typed.form import FORMER_CAP, MAX_PASSES, NEVER_ENDS
from forklore.sim.systems.blocks.basics.rules import Text, basics

ENDLESS = "a loop needs 'until' or 'times'"


@basics.action("do")
def play(
    step: Step,
    do: Script,
    need: Annotated[int | None, About("how many must succeed; by default, the last", 0)] = None,
) -> Outcome:
    """Play a list of entries as one."""
    return do.play(step, need=need)


@basics.action("test")
def put_to_test(step: Step, that: Formula, purpose: str = "test") -> bool:
    """Succeed if an expression holds. It may roll dice."""
    return bool(that.value(step, purpose))


@basics.action("chance")
def chance(
    step: Step,
    odds: Annotated[Fraction, About("the chance of success", 0, 1)],
    actor: Actor | None = None,
    purpose: str = "chance",
) -> bool:
    """Succeed with some chance."""
    return step.chance(odds, purpose, actor)


@frozen
class Option:
    when: PlainFormula | None = setting(None, "it can be chosen only if this holds")
    prefer: Preference | None = setting(
        None, "the policy takes the option for which this is highest"
    )
    weight: int = setting(1, "its odds among the options that are preferred alike", min=1)
    text: Text = setting("", "what the story says")
    do: Script = setting([], "what follows")

    @property
    def place(self) -> str:
        return self.do.place.removesuffix(".do")


@basics.action("choose")
def choose(
    step: Step, options: dict[str, Option], actor: Actor | None = None, purpose: str = "choose"
) -> Outcome:
    """Choose among named options, each with entries of its own."""
    scores = {
        name: option.prefer.of(step, step.scope) if option.prefer else 0
        for name, option in options.items()
        if not option.when or option.when.of(step, step.scope)
    }
    if not scores:
        raise Refused("none of the options is open")
    best = max(scores.values())
    liked = {name: options[name].weight for name, score in scores.items() if score == best}
    site, scope = _site(options), step.scope
    option = options[step.choose(purpose, actor, [*scores], liked, sees=lambda _: scope, site=site)]
    step.took(option.place)
    if option.text:
        step.emit(NoteMade(actor, option.text.filled(step)))
    return option.do.play(step)


def _site(options: dict[str, Option]) -> str:
    """The place of the entry."""
    return next(iter(options.values())).do.place.rsplit(".", 3)[0]


@basics.steers
def _follow_strategy(rules: Rules) -> None:
    entries = (entry for script in rules.scripts.values() for entry in script.entries)
    for fixed in (entry.arguments.fixed for entry in entries if entry.action.run is choose):
        if options := fixed["options"]:
            habits = {name: option.prefer for name, option in options.items()}
            prefer = rules.strategy.options(_site(options), fixed.get("purpose", "choose"), habits)
            fixed["options"] = {
                name: evolve(options[name], prefer=prefer[name]) for name in options
            }


@basics.action("repeat")
def repeat(
    step: Step,
    do: Script,
    until: Annotated[PlainFormula | None, About("tested before each pass")] = None,
    times: Annotated[int | None, About("stop after this many passes", 0, MAX_EVENTS_A_DAY)] = None,
    cap: Annotated[
        int | None, About("cut the loop short here, and report it", 1, MAX_EVENTS_A_DAY)
    ] = None,
) -> Outcome:
    """Play a list of entries again and again. With `until`, succeed if that came to hold."""
    if until is None and times is None:
        raise Refused(ENDLESS)
    goal = until.place if until else None
    return _next_pass(step, do.place, goal, times, cap or usual_cap(step.rules, do), passes=0)


def usual_cap(rules: Rules, do: Script) -> int | None:
    return FORMER_CAP if rules.languages.at(do.place) == FIRST else None


@basics.stage("pass")
def _next_pass(
    step: Step, script: str, until: str | None, times: int | None, cap: int | None, passes: int
) -> Outcome:
    goal = step.rules.formulas.get(until) if until else None
    if goal and goal.of(step, step.scope):
        return True
    if times is None and cap is None and passes == MAX_PASSES:
        raise ForkloreError(f"{script.removesuffix('.do')}: {NEVER_ENDS}")
    if passes == times or (times is None and passes == cap):
        if times is None:
            step.cap_reached("passes", passes)
        return False if until else None
    played = step.rules.scripts[script].play(step) if script in step.rules.scripts else None
    return step.then(
        played, _passed, script=script, until=until, times=times, cap=cap, passes=passes
    )


@basics.stage("passed")
def _passed(
    step: Step,
    _: bool | None,
    script: str,
    until: str | None,
    times: int | None,
    cap: int | None,
    passes: int,
) -> Outcome:
    return step.later(
        _next_pass, script=script, until=until, times=times, cap=cap, passes=passes + 1
    )
