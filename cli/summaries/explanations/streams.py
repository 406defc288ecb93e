"""Flows added up for each counter and side, and the calls that move them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from forklore import sim
from forklore.sim.engine.core.world import CAST
from forklore.sim.systems.blocks.counters.state import counters, each_counter

if TYPE_CHECKING:
    from forklore.sim.analysis.explanations.profile.profile import Flow, Source


class Stream(NamedTuple):
    """One counter of a side, of a kind of character that has none, or of nobody."""

    label: str
    side: str | None
    flows: list["Flow"]
    sources: list["Source"]
    from_foes: list["Source"]

    @property
    def gained(self) -> float:
        return sum(one.gained for one in self.flows)

    @property
    def lost(self) -> float:
        return sum(one.lost for one in self.flows)


def streams_of(found: "sim.Explanation") -> list[Stream]:
    """Those that tell high runs from low come first, and then the busiest. Quiet ones are left out."""
    rules = found.world.rules
    kept = each_counter(rules) if counters.is_on(rules) else {}
    streams: dict[tuple[str, str | None], Stream] = {}
    for flow in found.flows:
        if not (flow.counter in kept and kept[flow.counter].quiet):
            side = side_of(found, flow.of)
            stream = streams.setdefault((flow.counter, side), Stream(flow.label, side, [], [], []))
            stream.flows.append(flow)
    for source in found.sources:
        if (key := (source.counter, side_of(found, source.of))) in streams:
            streams[key].sources.append(source)
            if source.of and source.by and side_of(found, source.by) != key[1]:
                streams[key].from_foes.append(source)

    def rank(stream: Stream) -> tuple[bool, float]:
        name = f".{stream.flows[0].counter}."
        return not any(
            name in f".{sign.name}" for sign in found.signs
        ), -stream.gained - stream.lost

    return sorted(streams.values(), key=rank)


def is_fought_over(stream: Stream) -> bool:
    """Whether other sides cause most of its losses."""
    return 2 * sum(one.lost for one in stream.from_foes) > stream.lost


def side_of(found: "sim.Explanation", kind: str | None) -> str | None:
    table = found.world.rules.settings[CAST]
    return (table[kind].side or kind) if kind in table else kind


def largest_first(amounts: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    """Each name's total, if it has any."""
    totals: dict[str, float] = defaultdict(float)
    for name, amount in amounts:
        totals[name] += amount
    return sorted(((name, one) for name, one in totals.items() if one), key=lambda one: -one[1])
