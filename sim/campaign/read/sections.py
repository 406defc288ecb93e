"""A recap in words for the players: what happened in a session, and what matters for the next."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

from attrs import frozen

from forklore.events.envelope import Event, Record
from forklore.sim.campaign.read.replay import sentence
from forklore.sim.campaign.read.secrets import SECRET
from forklore.sim.campaign.read.telling.sentences import EVERYONE_ROLLS, ROUND
from forklore.sim.campaign.results import Change, StoryLine
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.words import card_in_words
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.story import NoteMade, counted, listed
from forklore.sim.engine.core.world import CAST, CLOCK, View
from forklore.sim.systems import BUILT_IN
from forklore.sim.systems.blocks.basics import imported
from forklore.sim.systems.blocks.characters import events as people
from forklore.sim.systems.blocks.characters.state import characters, is_present
from forklore.sim.systems.blocks.counters.state import (
    counters,
    each_counter,
    evaluate,
    spoken,
)
from forklore.sim.systems.blocks.decks import decks
from forklore.sim.systems.blocks.decks.hands import hand
from forklore.sim.systems.blocks.narration import capital, names
from forklore.sim.systems.blocks.rules.conditions.narration import word
from forklore.sim.systems.blocks.rules.conditions.state import conditions, every_holding
from forklore.sim.systems.favours.state import favours
from forklore.sim.systems.favours.values import due
from forklore.sim.systems.mechanics.mutation.narration import title as power_title
from forklore.sim.systems.mechanics.mutation.state import minimum, mutation
from forklore.sim.systems.mechanics.trackers.narration import FACTIONS, title
from forklore.sim.systems.mechanics.trackers.state import trackers

_MOST = 12
"""Lines of a section. The table's own notes are never cut."""
_LONGEST = 24
"""Lines of what happened."""

_MILESTONES = re.compile(
    r"mission\.began|tracker\.(added|split|resolved)|character\.joined|level\.gained"
    r"|favour\.(repaid|defaulted)|hand\.shown|(mission|campaign|\w+)\.((fight|conflict|run|hack)_)?ended"
)
_ASIDES = (
    *(
        "tracker.moved",
        "intensity.",
        "condition.lost",
        "mark.",
        "campaign.started",
        "action.skipped",
    ),
    *("settings.changed", "seed.changed", "player.", "table.rolled_openly", "table.low_is_lucky"),
)
_TOLD_TOGETHER = (("mission.began", "mission.ended"), ("level.gained", "level.gained"))
_FALLS = (people.CharacterFelled, people.CharacterDied, people.CharacterRetired)
_FATES = {
    "dead": ("died", "died"),
    "out": ("fell, and is still out of action", "fell, and are still out of action"),
    "standing": ("fell, but is back in action", "fell, but are back in action"),
    "retired": ("retired", "retired"),
}
_KEPT_APART = re.compile(r"favour_|level$")


@frozen
class Section:
    """Sentences under a heading, with a count of the `more` that there was no room for."""

    heading: str
    lines: tuple[str, ...]
    more: int = 0


class Minutes:
    """What is noted as a session's events go by."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self.chat: list[str] = []
        self.milestones: list[str] = []
        self.fallen: dict[str, None] = {}
        self.elsewhere: set[int] = set()
        """The events that belong to other sections than what happened, or to none."""
        self._request: Record | None = None
        self._last_type = ""

    def take(self, record: Record, cursor: Cursor, event: Event | None, before: View) -> None:
        """The `record` is as the table may see it."""
        self._request = record if isinstance(event, ActionRequested) else self._request
        request = self._request if self._request and self._request.step == record.step else None
        if record.type == SECRET or (request and request.plain["action"] == imported.ACTION):
            self.elsewhere.add(record.seq)
        elif isinstance(event, NoteMade):
            if request and request.plain["action"].endswith("note"):
                who = cursor.name(event.actor) if event.actor else ""
                text = f"{who}: {event.text}" if who not in event.text else event.text
                (self.chat if request.plain.get("row") else self.notes).append(text)
                self.elsewhere.add(record.seq)
            elif event.actor is None and not ROUND.match(event.text):
                self.milestones.append(event.text)
        elif isinstance(event, _FALLS):
            self.fallen[event.actor] = None
        elif event and _MILESTONES.fullmatch(record.type):
            self._milestone(record.type, sentence(event, before, cursor))
        elif record.type.startswith(_ASIDES):
            self.elsewhere.add(record.seq)

    def _milestone(self, kind: str, text: str | None) -> None:
        """A mission's end goes with its beginning, and levels that are gained together do too."""
        if text and (self._last_type, kind) in _TOLD_TOGETHER:
            self.milestones[-1] += f" {text}"
        elif text:
            self.milestones.append(text)
        self._last_type = kind


def sections(
    minutes: Minutes,
    story: Iterable[StoryLine],
    before: View,
    after: View,
    seen: View,
    changes: Sequence[Change],
) -> tuple[Section, ...]:
    """A short `story` is told whole, but for its fights. Of a long one, only milestones are.

    `seen` is the world `after`, without the cards that its readers may not see.
    """
    lines = [*_outline(story, minutes.elsewhere)]
    happened = lines if 0 < len(lines) <= _LONGEST else minutes.milestones or lines
    found = (
        Section("The table's notes", tuple(minutes.notes)),
        _cut("From the chat", minutes.chat),
        _cut("What happened", happened, most=_LONGEST),
        _cut("Who fell", _fates(minutes.fallen, after)),
        _cut("Open debts", _debts(after)),
        _cut("Minimums that grew", _minimums(before, after)),
        _cut("Where each plan stands", _plans(before, after)),
        _cut("Cards in hand", _hands(after, seen)),
        _cut(
            "What else changed",
            [*_conditions(after), *_counters(before, after), *_others(changes, after)],
        ),
    )
    return tuple(one for one in found if one.lines)


def _outline(story: Iterable[StoryLine], elsewhere: set[int]) -> Iterator[str]:
    """A fight is one line, and a roll that everyone made, such as initiative, is none."""
    fight = ""
    for is_fight, lines in groupby(story, lambda line: line.round is not None):
        told = [line for line in lines if not elsewhere.issuperset(line.events)]
        if is_fight:
            fight = counted(len([*groupby(told, lambda line: line.round)]), "round") * bool(told)
            continue
        if fight and not (told and fight in told[0].text):
            yield _played(fight)
        fight = ""
        yield from (line.text for line in told if not line.text.startswith(EVERYONE_ROLLS))
    if fight:
        yield _played(fight)


def _played(rounds: str) -> str:
    return f"{rounds} {'are' if rounds.endswith('s') else 'is'} played."


def _cut(heading: str, lines: Iterable[str], most: int = _MOST) -> Section:
    every = tuple(lines)
    return Section(heading, every[:most], max(0, len(every) - most))


def _fates(fallen: Collection[str], view: View) -> Iterator[str]:
    """Side by side, so that the players' own are not lost among their foes."""
    roster = characters.state(view)
    groups = defaultdict[tuple[str, str], list[str]](list)
    for who in sorted((one for one in fallen if one in roster), key=lambda one: roster[one].places):
        groups[roster[who].side, roster[who].status].append(view.name(who))
    for (_, status), those in groups.items():
        rest = f"{len(those) - _MOST:,} others"
        named = [*those[:_MOST], rest] if len(those) > _MOST + 1 else those
        yield f"{listed(named)} {_FATES[status][len(those) > 1]}."


def _debts(view: View) -> Iterator[str]:
    """The greatest first."""
    ious = favours.state(view).ious.values() if favours.is_on(view) else ()
    for iou in sorted(ious, key=lambda one: (-one.face, one.number)):
        owes = "owe" if len(iou.signers) > 1 else "owes"
        amount = due(view, iou)
        cost = f" It would take {amount:,} to repay." * (amount != iou.face)
        yield (
            f"{names(view, iou.signers)} {owes} {view.name(iou.holder)} for {iou.reason}: "
            f"an IOU of {iou.face:,}.{cost}"
        )


def _minimums(before: View, after: View) -> Iterator[str]:
    for who, powers in mutation.state(after).items() if mutation.is_on(after) else ():
        for power in powers if is_present(after, who) else ():
            now = minimum(after, who, power)
            was = minimum(before, who, power) if mutation.is_on(before) else 0
            if now > was:
                whose = f"{after.name(who)}'s {power_title(after, power)}"
                yield f"{whose} will never again fall below {now}{f', up from {was}' * bool(was)}."


def _plans(before: View, after: View) -> Iterator[str]:
    earlier = before.slices.get(trackers.name, {})
    for key, track in trackers.state(after).items() if trackers.is_on(after) else ():
        name, was, top = title(after, key), earlier.get(key), trackers.settings(after)[key].top
        if track.winner:
            yield f"{name} is settled: a win for {FACTIONS[track.winner]}."
        elif track.lower is not None:
            yield f"{name} is split, at {track.lower} and {track.position} of {top}."
        else:
            moved = _moved(was.position, track.position) if was else ""
            yield f"{name} stands at {track.position} of {top}{moved}."


def _hands(view: View, seen: View) -> Iterator[str]:
    for who in dict.fromkeys(filter(None, decks.state(view).held.values())):
        cards = hand(view, who)
        shown = [one.partition("/") for one in cards if one in decks.state(seen).held]
        named = [card_in_words(card, deck, view) for deck, _, card in shown]
        held = listed(named) if len(named) == len(cards) else counted(len(cards), "card")
        yield f"{view.name(who)} holds {held}."


def _conditions(view: View) -> Iterator[str]:
    held = defaultdict[str, dict[str, None]](dict)
    for one in every_holding(view) if conditions.is_on(view) else ():
        if characters.state(view)[one.holder].status == "standing":
            held[one.holder][word(view, one.condition)] = None
    return (f"{view.name(who)} is {listed([*words])}." for who, words in held.items())


def _counters(before: View, after: View) -> Iterator[str]:
    """The campaign's first. Those of the fallen, and a newcomer's first values, are no news."""
    roster, earlier = characters.state(after), counters.state(before)
    told = (pair for pair in each_counter(after).items() if not pair[1].quiet)
    for key, counter in sorted(told, key=lambda pair: pair[1].per):
        for owner, now in counters.state(after)[key].items():
            was = earlier[key].get(owner, now) if key in earlier else now
            if was != now and (not owner or roster[owner].status == "standing"):
                name = f"{after.name(owner)}'s " * bool(owner) + spoken(after, key)
                top = f" of {evaluate(after, counter.max, owner, key):,}" if counter.max else ""
                yield f"{capital(name)}: {now:,}{top}{_moved(was, now)}."


def _others(changes: Sequence[Change], view: View) -> Iterator[str]:
    """The numbers that other systems keep for characters, and those of a user's own system."""
    stats = {name for one in characters.settings(view).values() for name in one.stats}
    known = {*stats, *counters.settings(view), *view.rules.settings.get(conditions.name, ())}
    for change in (one for one in changes if {type(one.a), type(one.b)} <= {int, float}):
        table, *keys = change.path.split(".")
        if table == CAST and len(keys) == 2:
            if keys[1].partition("[")[0] in known or _KEPT_APART.match(keys[1]):
                continue
            if characters.state(view)[keys[0]].status != "standing":
                continue
            name = f"{view.name(keys[0])}'s {keys[1].replace('_', ' ')}"
        elif table not in (*BUILT_IN, CLOCK):
            words = (view.name(key) if key in view.slices[CAST] else key for key in (table, *keys))
            name = ", ".join(words).replace("_", " ")
        else:
            continue
        yield f"{capital(name)}: {change.b:,}{_moved(change.a, change.b)}."


def _moved(was: float, now: float) -> str:
    return "" if was == now else f", {'up' if now > was else 'down'} from {was:,}"
