"""Playing the next step: a turn of what is under way, the next entry, or the daily reset."""

from collections.abc import Mapping, Sequence
from typing import Any

from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.config.versions import Languages
from forklore.sim.engine.core.actions import Outcome, Paused, Refused
from forklore.sim.engine.core.clock import (
    ActionRequested,
    CampaignEnded,
    DayReset,
    Ending,
    Frame,
    ScheduleAdvanced,
)
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import View
from forklore.sim.engine.language.entries.entry import Entry
from forklore.sim.engine.language.scripts import read_entry
from forklore.sim.engine.loading.changes import language_of
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.position import group_size, position_event, resumed_frames


def play_step(step: Step) -> None:
    """Play one step of a campaign that has not ended. `step.events` must be empty."""
    step.spent = step.looks.count = 0
    if step.clock.under_way:
        _take_turn(step)
    elif not _play_entry(step):
        end_day(step)
    end_if_over(step)


def play_request(step: Step, request: ActionRequested) -> None:
    """Play a step that a person asked for. It leaves the schedule where it was."""
    if step.clock.ended:
        raise Refused(
            "the campaign has ended",
            hint="`undo` takes its last step back, and `fork` goes on from earlier",
        )
    if "group" in request.arguments:
        raise Refused("a person's action has one actor; give it once for each of the group")
    binder = Binder(Languages.all(language_of(request, Rulebook.of(step))))
    kept = dict(step.rules.scripts)
    data: Mapping[str, Any] = {"action": request.action, **request.arguments}
    entry = read_entry(Rulebook.of(step), data, request.action, binder, frozenset())
    binder.finish(step.rules)
    if entry is None or binder.problems:
        raise InvalidScenario(binder.problems)
    step.spent = step.looks.count = 0
    step.emit(request)
    outcome = entry.perform(step, asked=True)
    # A later step finds a script by its place in the scenario, and those typed here have none.
    typed = {place: one for place, one in step.rules.scripts.items() if one is not kept.get(place)}
    is_within = any(frame.arguments.get("script") in typed for frame in _frames(outcome))
    if is_within or any(one.program for one in typed.values()):
        outcome = step.finish(outcome)
    _log_position(step, _frames(outcome) + step.clock.under_way, step.clock.among)
    end_if_over(step)


def end_day(step: Step) -> None:
    back = step.trail and step.trail.enter("reset")
    step.within(DayReset.event_type, None, _reset)
    if back:
        step.back_to(back)
    step.emit(DayReset(step.day))


def _reset(step: Step) -> None:
    for reset in Rulebook.of(step).resets:
        reset(step)
        if step.waiting:
            step.settle()


def end_if_over(step: Step) -> None:
    """The last thing in every step."""
    if step.waiting:
        step.settle()
    if reason := ending(step):
        step.emit(CampaignEnded(reason))


def ending(view: View) -> Ending | None:
    rules, clock = Rulebook.of(view), view.clock
    top_level = rules.top_level
    if top_level.until and rules.schedule.is_set_up(clock) and top_level.until.of(view, {}):
        return "until"
    days = top_level.last_day(clock.open_ended)
    if days and clock.day > days:
        return "days"
    return "max_days" if clock.day > top_level.max_days else None


def _play_entry(step: Step) -> bool:
    """Play the day's next entry that does anything. False if none is left."""
    rules, clock = Rulebook.of(step), step.clock
    schedule, until = rules.schedule, rules.top_level.until
    entries = schedule.left(clock)
    if schedule.is_setting_up(clock):
        setup = schedule.setup_left(clock)
        if _play_first(step, setup):
            return True
        entries = entries[len(setup) :]
        # At a table, setting up must not run on into the schedule. Nor may a campaign that is over.
        if clock.open_ended or (until and until.of(step, {})):
            step.emit(ScheduleAdvanced(rules.top_level.schedule.place, 0, 0, ()))
            return True
    return _play_first(step, entries)


def _play_first(step: Step, entries: Sequence[Entry]) -> bool:
    clock = step.clock
    for entry in entries:
        goes_on = clock.member and (entry.script, entry.index) == (clock.script, clock.entry)
        first, among = (clock.member, clock.among) if goes_on else (0, None)
        for who, at, member, size in entry.turns(step, first, among):
            outcome = entry.perform(step, who)
            if step.events or type(outcome) is Paused:
                step.emit(position_event(step, entry.script, at, member, size, _frames(outcome)))
                return True
    return False


def _take_turn(step: Step) -> None:
    clock = step.clock
    among = clock.among or group_size(step, clock.script, clock.entry, clock.member)
    _log_position(step, _frames(step.carry_on(resumed_frames(step))), among)
    assert step.events, f"{clock.under_way[0].stage} did nothing, and would do so for ever"


def _log_position(step: Step, frames: tuple[Frame, ...], among: int | None) -> None:
    clock = step.clock
    to = position_event(step, clock.script, clock.entry, clock.member, among, frames)
    if (to.under_way, to.among) != (clock.under_way, clock.among):
        step.emit(to)


def _frames(outcome: Outcome) -> tuple[Frame, ...]:
    return outcome.frames if isinstance(outcome, Paused) else ()
