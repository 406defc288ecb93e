"""What expressions, metrics, `show` and charts can read of trackers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import get_args

from forklore.sim.engine.kit import Gauge, Plots, Rules, View, asdict
from forklore.sim.systems.mechanics.trackers.events import Faction
from forklore.sim.systems.mechanics.trackers.state import Track, trackers

_READINGS: dict[str, tuple[Callable[[Track], int], str]] = {
    "rolls": (lambda track: track.rolls, "how often its die was rolled"),
    "periods": (lambda track: track.periods, "how many periods it lasted"),
    "won": (lambda track: track.winner == "players", "the players won it"),
    "lost": (lambda track: track.winner == "opposition", "the opposition won it"),
    "third": (lambda track: track.winner == "third", "a third faction won it"),
    "resolved": (lambda track: track.winner is not None, "someone has won it"),
    "position": (lambda track: track.position, "where it stands; if split, the upper one"),
    "split": (lambda track: track.lower is not None, "it is split now"),
}
_ENDINGS: dict[str, tuple[Faction, ...]] = {
    "won": ("players",),
    "lost": ("opposition",),
    "resolved": get_args(Faction),
}


@trackers.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    for key, tracker in trackers.settings(rules).items():
        metrics = ("rolls", "periods", "won", "lost", *(["third"] if tracker.split_chance else []))
        for name, (read, meaning) in _READINGS.items():
            yield Gauge(
                f"trackers.{key}.{name}",
                partial(_read, key, read),
                meaning,
                name in metrics,
                charted=name == "position",
                flow=(tracker.name or key) if name == "position" else "",
            )
    for name, winners in _ENDINGS.items():
        yield Gauge(f"trackers.{name}", partial(_count, winners), f"how many are {name}")


def _read(key: str, read: Callable[[Track], int], view: View) -> int:
    return read(trackers.state(view)[key])


def _count(winners: tuple[Faction, ...], view: View) -> int:
    """An `until` asks this after every step."""
    count = 0
    for track in trackers.state(view).values():
        count += track.winner in winners
    return count


@trackers.shows
def _shown(view: View) -> object:
    return {key: asdict(track) for key, track in trackers.state(view).items()}


@trackers.plots
def _plotted(view: View) -> Plots:
    table, tracks = trackers.settings(view), trackers.state(view)
    return {"Trackers": {one.name or key: tracks[key].position for key, one in table.items()}}
