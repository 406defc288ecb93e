"""The clock as a rule system: its projections, metrics and narration."""

from collections.abc import Iterator

from forklore.events.values import FrozenMap, replace, thaw
from forklore.sim.engine.chance.answers import ANSWERS
from forklore.sim.engine.config.problems import shown
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.clock import (
    ActionRequested,
    ActionSkipped,
    CampaignEnded,
    CampaignStarted,
    CapReached,
    Clock,
    DayReset,
    Frame,
    ScheduleAdvanced,
    SeedChanged,
    SettingsChanged,
)
from forklore.sim.engine.core.facts import NUMBER, Fact, Gauge, former
from forklore.sim.engine.core.story import Story, counted
from forklore.sim.engine.core.system import NoSettings, System
from forklore.sim.engine.core.world import CLOCK, Rules, View, sees_all
from forklore.sim.engine.language.scripts import STAGES

clock_system: System[NoSettings, Clock] = System(
    CLOCK, "Days and the schedule", state=Clock, version=2
)
clock_system.events += ANSWERS
clock_system.stages |= STAGES


@clock_system.on(CampaignStarted)
def _started(clock: Clock, event: CampaignStarted) -> Clock:
    return replace(clock, open_ended=event.open_ended)


@clock_system.on(SettingsChanged)
def _reopened(clock: Clock, event: SettingsChanged) -> Clock:
    return replace(clock, ended=None)


@clock_system.on(ActionRequested)
def _begun(clock: Clock, event: ActionRequested) -> Clock:
    return replace(clock, begun=True)


@clock_system.on(ScheduleAdvanced)
def _advanced(clock: Clock, to: ScheduleAdvanced) -> Clock:
    return replace(
        clock,
        script=to.script,
        entry=to.entry,
        member=to.member,
        under_way=to.under_way and _in_full(to.under_way, clock.under_way),
        begun=True,
        among=to.among,
    )


def _in_full(frames: tuple[Frame, ...], before: tuple[Frame, ...]) -> tuple[Frame, ...]:
    def filled(frame: Frame, depth: int) -> Frame:
        same = {name: before[-depth].arguments[name] for name in frame.unchanged}
        return replace(frame, arguments=FrozenMap(frame.arguments | same), unchanged=())

    return tuple(
        [filled(one, len(frames) - at) if one.unchanged else one for at, one in enumerate(frames)]
    )


@clock_system.on(CapReached)
def _capped(clock: Clock, event: CapReached) -> Clock:
    return replace(clock, capped=True)


@clock_system.on(DayReset)
def _next_day(clock: Clock, event: DayReset) -> Clock:
    return Clock(event.day + 1, capped=clock.capped, open_ended=clock.open_ended)


@clock_system.on(CampaignEnded)
def _ended(clock: Clock, event: CampaignEnded) -> Clock:
    return replace(clock, ended=event.reason)


@clock_system.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    yield Gauge("day", _day, "today's number, from 1; once it has ended, the last day's")
    yield Gauge("days", lambda view: view.clock.days_played, "days played", metric=True)
    yield Gauge("finished", _finished, "it ended, and no cap cut anything short", metric=True)


@clock_system.facts
def _facts(rules: Rules) -> Iterator[Fact]:
    yield Fact(former("day", FIRST), NUMBER, lambda view: view.day, "after the end, one too many")
    yield Fact("last_day", NUMBER, _last_day, "the scenario's `days`, or 0 if it has none")


def _last_day(view: View) -> int:
    return int(view.rules.data.get("days") or 0)


def _day(view: View) -> int:
    return view.clock.days_played if view.clock.ended else view.day


def _finished(view: View) -> bool:
    return view.clock.ended in ("until", "days") and not view.clock.capped


@clock_system.shows
def _shown(view: View) -> object:
    return {"day": _day(view), "days_played": view.clock.days_played, "ended": view.clock.ended}


@clock_system.tells(CampaignStarted)
def _tell_start(event: CampaignStarted, story: Story) -> str:
    return f"{story.rules.data['title'] or event.name} begins, with seed {event.seed}."


@clock_system.tells(SettingsChanged)
def _tell_settings(event: SettingsChanged, story: Story) -> str | None:
    """A whole new table, but for a rule, is some newcomer's, who has an event of their own."""
    changes = []
    for key, value in event.changes.items():
        parts = key.split(".")
        if not isinstance(value, dict):
            changes.append(f"{key} = {shown(value) if isinstance(value, bool) else thaw(value)}")
        elif "rules" in parts[-2:]:
            places = [f"{key}.{name}" for name in value] if parts[-1] == "rules" else [key]
            changes += (f"{place} is in play" for place in places)
    return f"From here on, {', '.join(changes)}." if changes else None


@clock_system.tells(SeedChanged)
def _tell_seed(event: SeedChanged, story: Story) -> str:
    return f"From here on, luck comes from seed {event.seed}."


@clock_system.tells(ActionSkipped)
def _tell_refusal(event: ActionSkipped, story: Story) -> str:
    """The reason may name a hidden card, so while there is one, only the log has it."""
    why = f": {event.reason}" if sees_all(story, None) else ""
    return f"'{event.action}' is refused{why}."


@clock_system.tells(CapReached)
def _tell_cap(event: CapReached, story: Story) -> str:
    return f"It is cut short at the cap of {event.cap:,} {event.what}."


@clock_system.tells(CampaignEnded)
def _tell_end(event: CampaignEnded, story: Story) -> str:
    if event.reason == "days" and story.clock.days_played == 1 and not story.rules.data["until"]:
        return "The end."  # it was only ever to be played through once
    days = counted(story.clock.days_played, "day")
    return {
        "until": f"The campaign ends after {days}.",
        "days": f"Time is up: the campaign ends after {days}.",
        "max_days": f"The campaign is cut short at its safety cap of {days}.",
    }[event.reason]
