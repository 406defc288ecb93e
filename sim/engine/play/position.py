"""Logging the place in the day's schedule at the end of a step, and resuming from it.

The log leaves out what can be worked out without it: a group's size if nobody has joined since its pass
began, and a script's long lists if they have not changed.
"""

from forklore.events.values import FrozenMap, replace
from forklore.sim.engine.core.clock import Clock, Frame, ScheduleAdvanced
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import View

_LONG = 20


def group_size(view: View, script: object, entry: object, member: object) -> int | None:
    """Of the group whose pass has got to this member, if there is one."""
    if not member or not (found := view.rules.scripts.get(str(script))):
        return None
    one = found.entries[entry:][:1]
    return view.rules.cast.size(view, one[0].group) if one and one[0].group else None


def resumed_frames(step: View) -> tuple[Frame, ...]:
    """The frames under way, each with its group's size before anyone else can join."""
    return tuple(
        replace(frame, arguments=frame.arguments.set("among", size))
        if (size := _size(step, frame)) and "among" not in frame.arguments
        else frame
        for frame in step.clock.under_way
    )


def position_event(
    step: Step,
    script: str | None,
    entry: int,
    member: int,
    among: int | None,
    frames: tuple[Frame, ...],
) -> ScheduleAdvanced:
    if among and among == group_size(step, script, entry, member):
        among = None
    if frames:
        frames = tuple(
            _compacted(step, step.clock, frame, len(frames) - at) for at, frame in enumerate(frames)
        )
    return ScheduleAdvanced(script, entry, member, frames, among)


def _compacted(view: View, clock: Clock, frame: Frame, depth: int) -> Frame:
    given = frame.arguments
    if "among" in given and given["among"] == _size(view, frame):
        return replace(frame, arguments=given.without("among"))
    before = clock.under_way[-depth].arguments if depth <= len(clock.under_way) else {}
    same = [
        name
        for name, value in given.items()
        if type(value) is tuple
        and len(value) > _LONG
        and (value is before.get(name) or value == before.get(name))
    ]
    if not same:
        return frame
    return replace(frame, arguments=FrozenMap(given | dict.fromkeys(same)), unchanged=tuple(same))


def _size(view: View, frame: Frame) -> int | None:
    if frame.stage != "script":
        return None
    return group_size(view, *map(frame.arguments.get, ("script", "entry", "member")))
