"""What the d6 and opposed-roll systems' fights share: two sides, wounds and their aftermath."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Annotated, Any, Literal, TypeAlias

from attrs import frozen

from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.kit import (
    MAX_DAYS,
    About,
    Actor,
    Event,
    ForkloreError,
    FrozenMap,
    Group,
    Problem,
    Refused,
    Rulebook,
    Rules,
    Step,
    Story,
    System,
    View,
    counted,
    listed,
    replace,
    setting,
)
from forklore.sim.systems.blocks.characters.events import CharacterRecovered
from forklore.sim.systems.blocks.characters.rules import kill, put_out
from forklore.sim.systems.blocks.characters.state import is_standing, require_standing, standing
from forklore.sim.systems.blocks.narration import names

MAX_ROUNDS = 10_000
MAX_SIDE = 100
Side: TypeAlias = Annotated[Group | None, About("who starts it; by default, the actor")]
Against: TypeAlias = Annotated[Group | None, About("their foes; by default, the target")]
Healing: TypeAlias = Annotated[int | None, About("how much; by default, all", min=1)]
Wounds: TypeAlias = FrozenMap[str, int]
"""The damage that each hurt character has taken."""
Rest: TypeAlias = Callable[[Step, Literal["after-fight", "daily"], Iterable[str] | None], None]
"""Heals those of them (or of everyone) who still stand, if the `heal` setting names this time."""


class Healed(Event):
    actor: Actor
    by: int


class Hurt(Event):
    """Damage that came from no attack of the system's own."""

    actor: Actor
    by: int


@frozen
class Fights:
    """The settings that every kind of fight has."""

    max_rounds: int = setting(100, "a fight is cut short here", min=1, max=MAX_ROUNDS)
    defeat: Literal["out", "dead"] = setting("out", "what becomes of someone who is beaten down")
    out_days: int = setting(1, "days out of action, today included", min=1, max=MAX_DAYS)
    heal: Literal["after-fight", "daily", "never"] = setting(
        "daily", "when the wounds of those left standing heal by themselves"
    )


def muster(
    view: View, side: str | None, against: str | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Who is there to fight on each side. There may be no foe left."""
    if side is None or against is None:
        raise ForkloreError("a fight needs 'side' and 'against', or 'actor' and 'target'")
    ours, theirs = standing(view, side), standing(view, against)
    if not ours:
        raise Refused(f"nobody from '{side}' is able to take part")
    if max(len(ours), len(theirs)) > MAX_SIDE:
        raise Refused(f"a side is limited to {MAX_SIDE} characters")
    if both := [view.name(one) for one in ours if one in theirs]:
        raise Refused(f"{listed(both)} cannot be on both sides")
    return tuple(ours), tuple(theirs)


def guard_own_attack(system: System[Any, Any], blow: str) -> None:
    """A system's `fight` does its own action `blow`, and never the scenario's `attack`.

    One that nothing else calls can only have been meant for the fight, and is refused.
    """
    others = system.checks.run  # so call this after the system has declared its own

    def ignored(rules: Rules, must_refuse: bool) -> Iterator[Problem]:
        book = Rulebook.of(rules)
        own = [action for home, action in book.names.actions.get("attack", ()) if home == "actions"]
        called = (
            [one for script in book.scripts.values() for one in script.actions()] if own else []
        )
        built_in = {action.name: action for action in system.actions}
        if not any(one is built_in["fight"] for one in called):
            return
        places = (place.removesuffix(".do") for place in book.scripts)
        place = next((one for one in places if one.endswith("actions.attack")), "actions.attack")
        is_idle = not any(one.name == "attack" and one is not built_in[blow] for one in called)
        if must_refuse:
            is_wrong = is_idle and book.languages.at(place) > FIRST
        else:
            is_wrong = built_in[blow].run not in book.watch.actions
        if is_wrong:
            yield Problem(
                place,
                f"the fight of [{system.name}] makes its own attacks, and ignores this one; "
                f'to replace them, write a rule with instead = "{system.name}.{blow}"',
            )

    system.checks(lambda rules: [*others(rules), *ignored(rules, must_refuse=True)])
    system.warns(partial(ignored, must_refuse=False))


def still_up(view: View, fighters: Iterable[str]) -> list[str]:
    return [one for one in fighters if is_standing(view, one)]


def with_wound(wounds: Wounds, actor: str, damage: int) -> Wounds:
    """Negative damage heals. The result is sorted, so that equal wounds make equal worlds."""
    changed = {**wounds, actor: wounds.get(actor, 0) + damage}
    return FrozenMap(sorted(item for item in changed.items() if item[1] > 0))


def beat_down(step: Step, rule: Fights, actor: str) -> None:
    if rule.defeat == "dead":
        step.do(kill, actor=actor)
    else:
        step.do(put_out, actor=actor, days=rule.out_days)


def offer_healing(system: System[Any, Any], healed: type[Healed]) -> Rest:
    """Give a system whose state has `wounds` the action `heal`, and return its way to rest."""

    @system.action("heal", passive=True)
    def heal(step: Step, actor: Actor, by: Healing = None) -> None:
        """Recover from wounds taken in a fight."""
        require_standing(step, actor)
        if not (wound := system.state(step).wounds.get(actor)):
            raise Refused(f"{step.name(actor)} is not hurt")
        step.emit(healed(actor, min(wound, by or wound)))

    @system.on(healed)
    def _healed(state: Any, event: Healed) -> Any:
        return replace(state, wounds=with_wound(state.wounds, event.actor, -event.by))

    @system.on(CharacterRecovered)
    def _recovered(state: Any, event: CharacterRecovered) -> Any:
        return replace(state, wounds=state.wounds.without(event.actor))

    def rest(step: Step, time: str, among: Iterable[str] | None) -> None:
        if system.settings(step).heal == time:
            wounds = system.state(step).wounds
            for actor in still_up(step, (one for one in among or wounds if one in wounds)):
                step.do(heal, actor=actor)

    return rest


def offer_hurting(
    system: System[Any, Any], hurt_event: type[Hurt], left: Callable[[View, str], int]
) -> None:
    """Give a system whose state has `wounds` the action `hurt`. `left` is what someone can take."""

    @system.action("hurt", passive=True)
    def hurt(step: Step, actor: Actor, by: Annotated[int, About("the damage")]) -> None:
        """Take damage, whatever the protection. It can beat the actor down, in a fight or not."""
        require_standing(step, actor)
        if (damage := min(by, left(step, actor))) > 0:
            step.emit(hurt_event(actor, damage))
            if not left(step, actor):
                beat_down(step, system.settings(step), actor)

    @system.on(hurt_event)
    def _hurt(state: Any, event: Hurt) -> Any:
        return replace(state, wounds=with_wound(state.wounds, event.actor, event.by))


def victory(story: Story, winners: list[str], what: str, rounds: int) -> str:
    after = f"after {counted(rounds, 'round')}" if rounds else "unopposed"
    return f"{names(story, winners)} win{'s' * (len(winners) == 1)} the {what} {after}."
