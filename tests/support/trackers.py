"""A tracker can go on for ever, so its exact figures come from solving its chain of states."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from forklore.events.values import FrozenMap, replace
from forklore.sim.engine.core.world import World
from forklore.sim.systems.mechanics.missions.rules import mission, missions
from forklore.sim.systems.mechanics.trackers import trackers
from forklore.sim.systems.mechanics.trackers.rules import roll_tracker
from support.rules import exactly


class Ending(NamedTuple):
    """The mean length, and each faction's chance of winning."""

    rolls: Fraction
    periods: Fraction
    players: Fraction
    opposition: Fraction
    third: Fraction


def settle_tracker(rules):
    """How the tracker `plan` ends, by the real rules."""
    first = trackers.state(rules.start)["plan"]
    tracks, sums = [first], {}
    for track in tracks:
        sums[track] = _one_period(rules, track)
        tracks += [to for to in sums[track] if to not in Ending._fields and to not in tracks]

    # Each state's worth is a sum over its successors'. Substitute them away, the first one last.
    for track in reversed(tracks):
        terms = sums.pop(track)
        leaves = 1 - terms.pop(track, 0)
        terms = {term: weight / leaves for term, weight in terms.items()}
        for other in sums.values():
            if reaches := other.pop(track, 0):
                for term, weight in terms.items():
                    other[term] += reaches * weight
    return Ending(*(terms.get(field, 0) for field in Ending._fields))


def _one_period(rules, track):
    """Weights for what a period counts, for who wins in it, and for where else it leads."""
    world = World(rules, rules.start.slices | {"trackers": FrozenMap(plan=track)})
    terms = defaultdict(Fraction)
    for reached, chance in exactly(world, _play_period).items():
        terms["rolls"] += chance * reached.rolls
        terms["periods"] += chance * reached.periods
        terms[reached.winner or replace(reached, rolls=0, periods=0)] += chance
    return terms


def _play_period(step):
    if missions.is_on(step):
        mission(step)
    if not trackers.state(step)["plan"].winner:
        roll_tracker(step, "plan")
    return trackers.state(step)["plan"]
