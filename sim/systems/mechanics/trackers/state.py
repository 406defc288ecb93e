"""Where each tracker stands."""

from typing import TypeAlias

from forklore.sim.engine.kit import Frozen, FrozenMap, Rules, System, replace
from forklore.sim.systems.mechanics.trackers import events
from forklore.sim.systems.mechanics.trackers.events import Faction
from forklore.sim.systems.mechanics.trackers.settings import Tracker


class Track(Frozen):
    """While it is split, `position` is the upper of the pair. `dropped` is the last to drop out."""

    position: int
    rolls: int = 0
    periods: int = 0
    lower: int | None = None
    dropped: Faction | None = None
    winner: Faction | None = None


Tracks: TypeAlias = FrozenMap[str, Track]

trackers = System(
    "trackers",
    "Plans that advance by themselves",
    settings=dict[str, Tracker],
    state=FrozenMap[str, Track],
)


@trackers.start
def _start(rules: Rules) -> Tracks:
    return FrozenMap(
        {key: Track(one.first_position) for key, one in trackers.settings(rules).items()}
    )


@trackers.on(events.TrackerAdded)
def _added(tracks: Tracks, event: events.TrackerAdded) -> Tracks:
    return tracks.set(event.tracker, Track(event.position))


@trackers.on(events.TrackerMoved)
def _moved(tracks: Tracks, move: events.TrackerMoved) -> Tracks:
    track, rolled = tracks[move.tracker], move.cause == "roll"
    rolls = track.rolls + rolled
    if move.lower:
        track = replace(track, rolls=rolls, lower=move.position)
    else:
        track = replace(track, rolls=rolls, position=move.position, periods=track.periods + rolled)
    return tracks.set(move.tracker, track)


@trackers.on(events.TrackerSplit)
def _split(tracks: Tracks, event: events.TrackerSplit) -> Tracks:
    track = tracks[event.tracker]
    return tracks.set(event.tracker, replace(track, position=event.upper, lower=event.lower))


@trackers.on(events.FactionDropped)
def _dropped(tracks: Tracks, event: events.FactionDropped) -> Tracks:
    track = replace(
        tracks[event.tracker], position=event.position, lower=None, dropped=event.faction
    )
    return tracks.set(event.tracker, track)


@trackers.on(events.TrackerResolved)
def _resolved(tracks: Tracks, event: events.TrackerResolved) -> Tracks:
    # A period that ends before its roll was a period all the same.
    track = tracks[event.tracker]
    periods = track.periods + (event.cause != "roll")
    return tracks.set(event.tracker, replace(track, winner=event.winner, periods=periods))
