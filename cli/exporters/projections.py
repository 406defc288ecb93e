"""The rows that one branch of a campaign gives to each table."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import Any, TypeAlias

from forklore.events.envelope import Event
from forklore.sim.campaign.luck.rolls import fair, throws
from forklore.sim.campaign.read.secrets import Secrets
from forklore.sim.engine.chance.answers import (
    CardDrawn,
    CardsDealt,
    ChanceTaken,
    ChoiceMade,
    DiceRolled,
)
from forklore.sim.engine.core.world import CAST
from forklore.sim.systems.favours import events as favour
from forklore.sim.systems.mechanics.mutation.events import IntensityRaised, IntensitySettled

Row: TypeAlias = dict[str, Any]

_FATES = (favour.IouRepaid, favour.IouDefaulted, favour.IouVoided, favour.IouReturned)


def events(secrets: Secrets) -> Iterator[Row]:
    return (record._asdict() for record in secrets.records())


def characters(secrets: Secrets) -> Iterator[Row]:
    end = secrets.timeline.end()
    return ({"actor": actor, "name": end.name(actor)} for actor in end.slices[CAST])


def rolls(secrets: Secrets) -> Iterator[Row]:
    return _of(secrets, DiceRolled)


def dice(secrets: Secrets) -> Iterator[Row]:
    for record, roll, thrown, _ in throws(secrets.records()):
        if roll.get("total_only"):  # its faces were made up to fit
            continue
        left_out = {*roll["dropped"], *roll["rerolled"]}
        for at, (face, sides) in enumerate(zip(roll["faces"], thrown, strict=True)):
            yield roll | {
                "seq": record.seq,
                "position": at + 1,
                "day": record.day,
                "sides": len(sides) or None,
                "face": face,
                "expected": fair(sides)[0] if sides else None,
                "kept": at not in left_out,
            }


def chances(secrets: Secrets) -> Iterator[Row]:
    for taken in _of(secrets, ChanceTaken):
        yield taken | {"chance": float(Fraction(taken["odds"].get(taken["result"], 0)))}


def draws(secrets: Secrets) -> Iterator[Row]:
    for draw in _of(secrets, CardDrawn, CardsDealt):
        for position, card in enumerate(draw["cards"] if "cards" in draw else [draw["card"]], 1):
            yield draw | {"position": position, "card": card}


def choices(secrets: Secrets) -> Iterator[Row]:
    return _of(secrets, ChoiceMade)


def favours(secrets: Secrets) -> Iterator[Row]:
    """Each IOU, from its issue to its fate."""
    held: dict[int, Row] = {}
    unsettled = {"trades": 0, "fate": "open", "closed_day": None, "repaid": None}
    for event in _of(secrets, favour.IouIssued, favour.IouPassed, *_FATES):
        if event["type"] == favour.IouIssued.event_type:
            held[event["iou"]] = event | unsettled | {"first_holder": event["holder"]}
        elif event["type"] == favour.IouPassed.event_type:
            held[event["iou"]]["holder"] = event["holder"]
            held[event["iou"]]["trades"] += event["how"] != "inherited"
        else:
            fate = {"fate": _verb(event), "closed_day": event["day"], "repaid": event.get("amount")}
            yield held.pop(event["iou"]) | fate
    yield from held.values()


def intensity_changes(secrets: Secrets) -> Iterator[Row]:
    for event in _of(secrets, IntensityRaised, IntensitySettled):
        yield event | {
            "how": _verb(event),
            "intensity": event.get("intensity", event.get("minimum")),
        }


def metrics(secrets: Secrets) -> Iterator[Row]:
    """Each metric's value after each day's last event."""
    cursor = secrets.timeline.cursor(0)
    for day, records in groupby(secrets.timeline.history, key=lambda record: record.day):
        for record in records:
            cursor.feed(record)
        for metric, value in secrets.metrics(cursor).items():
            number = None if value is None else float(value)
            yield {"metric": metric, "day": day, "seq": cursor.seq, "value": number}


def _of(secrets: Secrets, *kinds: type[Event]) -> Iterator[Row]:
    types = {kind.event_type for kind in kinds}
    for record in secrets.records():
        if record.type in types:
            yield record.plain | {"seq": record.seq, "day": record.day, "type": record.type}


def _verb(event: Row) -> str:
    return str(event["type"]).partition(".")[2]
