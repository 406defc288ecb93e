"""The world as a table lays it out: tracks, character cards, and who owes whom."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from forklore.cli.summaries.words import Words, label, plain
from forklore.sim.campaign.read.show import state_of
from forklore.sim.campaign.results import MetricValues, measure
from forklore.sim.campaign.words import card_in_words
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.paths import leaves
from forklore.sim.engine.core.story import listed
from forklore.sim.engine.core.world import CAST, View
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.characters import characters
from forklore.sim.systems.blocks.counters.state import (
    CAMPAIGN,
    counters,
    each_counter,
    evaluate,
    spoken,
    value,
)
from forklore.sim.systems.favours import favours, market_value
from forklore.sim.systems.mechanics.trackers import trackers

Pairs: TypeAlias = Sequence[tuple[str, str]]

_WINNERS = {"players": "won", "opposition": "lost", "third": "won by a third faction"}
_SHORT_SHEET = 12  # stats: a longer one leaves out those that are 0
_LAID_OUT = ("clock", CAST, "counters", "trackers")


class Track(NamedTuple):
    """With no `top`, it is a bare number."""

    name: str
    value: int
    top: int | None
    remark: str = ""


class Card(NamedTuple):
    """`more` is what each other system knows of them, under its heading."""

    name: str
    status: str
    level: int
    stats: Pairs
    tracks: Sequence[Track]
    more: Mapping[str, Pairs]


class Debt(NamedTuple):
    number: int
    debtors: str
    holder: str
    face: int
    value: int
    reason: str
    day: int

    def __str__(self) -> str:
        return f"{self.number}: {self.debtors} to {self.holder}, {self.face}"


class Layout(NamedTuple):
    """`rest` is whatever has no layout of its own, as a plug-in's state has not."""

    tracks: list[Track]
    sides: dict[str, list[Card]]
    debts: list[Debt] | None
    rest: list[tuple[str, Pairs]]
    metrics: Pairs


def layout_of(view: View, seen: View | None = None, metrics: MetricValues | None = None) -> Layout:
    """For sharing, it is given the world as it is `seen`, and the `metrics` that may be shown."""
    state, words = state_of(seen or view), Words(view)
    metrics = metrics or measure(view)
    return Layout(
        tracks=[*_trackers(view, words), *_counters(view, words, CAMPAIGN)],
        sides=_sides(view, words, state),
        debts=list(debts(view)) if favours.is_on(view) else None,
        rest=list(_rest(view, words, state)),
        metrics=[(words.path(name), words.metric(name, n)) for name, n in metrics.items()],
    )


def tiles(view: View, shown: MetricValues | None = None) -> Pairs:
    """The few metrics that sum a campaign up: the scenario's own, and its length."""
    words, metrics = Words(view), (shown or measure(view)).items()
    own = ((name, n) for name, n in metrics if "." not in name and name != "finished")
    return [(label(name), words.metric(name, n)) for name, n in own if n is not None]


def _trackers(view: View, words: Words) -> Iterator[Track]:
    for key, track in trackers.state(view).items() if trackers.is_on(view) else ():
        split = "" if track.lower is None else f"split, with the lower at {track.lower}"
        remark = _WINNERS[track.winner] if track.winner else split
        top = trackers.settings(view)[key].top
        yield Track(words.thing("trackers", key), track.position, top, remark)


def _counters(view: View, words: Words, owner: str) -> Iterator[Track]:
    for key, counter in each_counter(view).items() if counters.is_on(view) else ():
        if owner in counters.state(view)[key] and (not counter.quiet or value(view, key, owner)):
            name = spoken(view, key) if counter.size else words.thing("counters", key)
            top = evaluate(view, counter.max, owner, key) if counter.max else None
            yield Track(name, value(view, key, owner), top)


def _sides(view: View, words: Words, state: Mapping[str, Any]) -> dict[str, list[Card]]:
    rules = Rulebook.of(view)
    sides: dict[str, list[Card]] = {}
    own = [system for system in rules.systems if system.name not in _LAID_OUT]
    traits = {one.name: [trait.name for trait in one.traits.run(rules)] for one in own}
    # Everyone has every trait, but one that is 0 for a whole side says nothing of that side.
    telling = {
        (one["side"], key) for one in state.get(CAST, {}).values() for key in one if one[key]
    }
    for actor, member in characters.state(view).items():
        shown, more = state[CAST][actor], {}
        for system, names in traits.items():
            if _is_by_character(state.get(system), view):
                facts = dict(leaves(state[system].get(actor, {})))
                names = [name for name in names if "." not in name]
            else:
                facts = {}
            facts |= {name: shown[name] for name in names if (member.side, name) in telling}
            if facts:
                more[label(system)] = [
                    (_unprefixed(key, system), words.value(fact)) for key, fact in facts.items()
                ]
        stats = characters.settings(view)[member.kind].stats
        sheet = {stat: shown.get(stat, stored(stats[stat])) for stat in stats}
        card = Card(
            name=member.name,
            status=member.status,
            level=member.level,
            stats=[
                (label(stat), words.value(now))
                for stat, now in sheet.items()
                if now or len(sheet) <= _SHORT_SHEET
            ],
            tracks=list(_counters(view, words, actor)),
            more=more,
        )
        sides.setdefault(label(member.side), []).append(card)
    return sides


def _unprefixed(trait: str, system: str) -> str:
    """Under the heading Favours, `favour_worth` is just worth."""
    first, _, rest = plain(trait).partition(" ")
    return rest if rest and system.startswith(first) else plain(trait)


def _is_by_character(shown: object, view: View) -> bool:
    return isinstance(shown, dict) and all(
        key in view.slices[CAST] and isinstance(own, dict) for key, own in shown.items()
    )


def debts(view: View) -> Iterator[Debt]:
    for number, iou in favours.state(view).ious.items() if favours.is_on(view) else ():
        debtors, holder = listed(list(map(view.name, iou.signers))), view.name(iou.holder)
        worth = market_value(view, iou)
        yield Debt(number, debtors, holder, iou.face, worth, iou.reason, iou.issued_on)


def _rest(view: View, words: Words, state: Mapping[str, Any]) -> Iterator[tuple[str, Pairs]]:
    for system, shown in state.items():
        if system == "decks":
            yield from _decks(view, words, shown)
        elif system not in _LAID_OUT and not _is_by_character(shown, view):
            facts = shown if isinstance(shown, dict) else {"value": shown}
            pairs = [
                (words.keys(path.split(".")), _cards(words.value(fact), system, view))
                for path, fact in leaves(facts | {"ious": None} if system == "favours" else facts)
                if fact not in (None, "", [], {})
            ]
            if pairs:
                yield label(system), pairs


def _decks(view: View, words: Words, shown: Mapping[str, Any]) -> Iterator[tuple[str, Pairs]]:
    for deck, pile in shown.items():
        left = [("cards left", str(pile["left"]))] if "left" in pile else []
        places = {words.value(who): cards for who, cards in pile.get("hands", {}).items()}
        places |= {"drawn": pile["drawn"]} if pile.get("drawn") else {}
        named = [(place, _cards(cards, deck, view)) for place, cards in places.items()]
        yield f"Deck: {words.thing('decks', deck)}", [*left, *named]


def _cards(text: str, deck: str, view: View) -> str:
    """Whatever in a list is a card goes by its name."""
    return ", ".join(card_in_words(one, deck, view) for one in text.split(", "))
