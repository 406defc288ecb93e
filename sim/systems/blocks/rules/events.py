"""The rules on an event. They wait until what made it is done, and are played within that step."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from forklore.events.values import replace
from forklore.sim.engine.chance.answers import (
    CardDrawn,
    CardsDealt,
    ChanceTaken,
    ChoiceMade,
    DiceRolled,
)
from forklore.sim.engine.chance.requests import (
    ChanceRequest,
    ChoiceRequest,
    DealRequest,
    DrawRequest,
    RollRequest,
)
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import ROLES
from forklore.sim.engine.core.step import Answers
from forklore.sim.engine.core.watch import PLAYING
from forklore.sim.engine.kit import DayReset, Event, Step
from forklore.sim.systems.blocks.rules.conditions.rules import DAYS, end_count
from forklore.sim.systems.blocks.rules.names import EVENT
from forklore.sim.systems.blocks.rules.order import Turn, play, set_off, watchers_of, within_rules
from forklore.sim.systems.blocks.rules.settings import triggers
from forklore.sim.systems.blocks.rules.subjects import as_read, fields_of

ANSWERS: dict[type, type[Event]] = {
    RollRequest: DiceRolled,
    ChanceRequest: ChanceTaken,
    ChoiceRequest: ChoiceMade,
    DrawRequest: CardDrawn,
    DealRequest: CardsDealt,
}


def hear(step: Step, event: Event) -> None:
    _wait(step, type(event), {name: getattr(event, name) for name in fields_of(type(event))})


def ask(step: Step, request: Any, answers: Answers) -> Any:
    """The solver makes no event of an answer, so its fields come from the request and what is seen."""
    if PLAYING in step.scope:
        request = within_rules(request, step.scope)
    kind = ANSWERS.get(type(request))
    if kind is None or ("on", kind.event_type) not in watchers_of(step.rules):
        return answers.answer(step, request)
    fields = {"actor": request.actor, "purpose": request.purpose}
    if kind is DiceRolled:
        readings = tuple(dict.fromkeys([*request.readings, "total"]))
        read = answers.answer(step, replace(request, readings=readings))
        by_reading = dict(zip(readings, read, strict=True))
        seen, fields["total"] = tuple(map(by_reading.get, request.readings)), by_reading["total"]
    else:
        seen = answers.answer(step, request)
        fields |= dict.fromkeys(("result", "choice", "card"), seen)
        fields |= {"deck": request.deck.name} if hasattr(request, "deck") else {}
    _wait(step, kind, fields)
    return seen


@triggers.at_reset
def _end_the_day(step: Step) -> None:
    """Its event comes last, since it turns the day, so the rules on it are played just before."""
    if ("on", DayReset.event_type) in watchers_of(step.rules):
        step.and_settle(hear, DayReset(step.day))
    end_count(step, DAYS)


def _wait(step: Step, kind: type[Event], values: Mapping[str, Any]) -> None:
    kinds = fields_of(kind)
    roles = {role: values[role] for role in ROLES if role in kinds}
    links = set_off(step, ("on", kind.event_type), roles.get("actor"), roles.get("target"))
    if not links:
        return
    at_hand = {EVENT + fold(name): as_read(one, values[name]) for name, one in kinds.items()}
    at_hand |= {PLAYING: step.scope[PLAYING]} if PLAYING in step.scope else {}
    step.wait(partial(_play_all, links, at_hand | roles))


def _play_all(links: list[Turn], at_hand: Mapping[str, Any], step: Step) -> None:
    for link in links:
        play(step, link, at_hand, can_pause=False)
