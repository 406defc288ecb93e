"""A fight or an argument: each round everyone rolls, and the loser of a clash loses the difference."""

from fractions import Fraction
from typing import Annotated, TypeAlias

from forklore.sim.engine.core.fight import Fight, Fighter, OwnFights, Result
from forklore.sim.engine.kit import About, Actor, Outcome, Refused, Step, View
from forklore.sim.systems.blocks.characters.state import require_standing
from forklore.sim.systems.blocks.fights import (
    Against,
    Side,
    beat_down,
    guard_own_attack,
    muster,
    offer_healing,
    offer_hurting,
    still_up,
)
from forklore.sim.systems.games.d6 import events
from forklore.sim.systems.games.d6.events import Kind
from forklore.sim.systems.games.d6.rules import Where, expire_modifiers, roll
from forklore.sim.systems.games.d6.settings import Stat
from forklore.sim.systems.games.d6.state import conflict, d6, health, health_left, sheet
from forklore.sim.systems.mechanics.mutation.rules import strikes_afterimage

OneRoll: TypeAlias = Annotated[bool | None, About("settle it in one roll; by default, as in [d6]")]


@d6.action("fight")
def fight(
    step: Step,
    side: Side = None,
    against: Against = None,
    actor: Actor | None = None,
    target: Actor | None = None,
    environment: Where = None,
    one_roll: OneRoll = None,
) -> Outcome:
    """Fight by opposed rolls of interact. It succeeds if the side that starts it wins."""
    return _begin(step, "fight", side or actor, against or target, environment, one_roll)


@d6.action("argue")
def argue(
    step: Step,
    side: Side = None,
    against: Against = None,
    actor: Actor | None = None,
    target: Actor | None = None,
    environment: Where = None,
    one_roll: OneRoll = None,
) -> Outcome:
    """Argue, or struggle for control of a mind, by opposed rolls of communicate."""
    return _begin(step, "argument", side or actor, against or target, environment, one_roll)


def _begin(
    step: Step,
    kind: Kind,
    side: str | None,
    against: str | None,
    environment: str | None,
    one_roll: bool | None,
) -> Outcome:
    if d6.state(step).conflict:
        raise Refused("another conflict is under way")
    step.emit(events.ConflictBegan(kind, *muster(step, side, against), environment))
    return step.later(
        play_round, one_roll=d6.settings(step).one_roll if one_roll is None else one_roll
    )


@d6.stage("round")
def play_round(step: Step, one_roll: bool) -> Outcome:
    rule = d6.settings(step)
    ours, theirs = sides(step)
    if ours and theirs and one_roll:
        lead = Round(step, ours, theirs).compare_best()
        if lead or rule.tie == "standstill":
            return _end(step, "won" if lead > 0 else "lost" if lead else "undecided")
    elif ours and theirs:
        ours, theirs = Round(step, ours, theirs).play()
    if not ours or not theirs:
        return _end(step, "won" if ours else "lost")
    if d6.state(step).rounds >= rule.max_rounds:
        step.cap_reached("rounds", rule.max_rounds)
        return _end(step, "undecided")
    return step.later(play_round, one_roll=one_roll)


def _end(step: Step, result: Result) -> bool:
    ended = conflict(step)
    step.emit(events.ConflictEnded(result, len(still_up(step, ended.ours))))
    if ended.kind == "fight":
        _rest(step, "after-fight", ended.ours + ended.theirs)
    return result == "won"


def _at_the_table(view: View) -> Fight | None:
    """Everyone rolls at once, so there are no turns."""
    if not (now := d6.state(view).conflict):
        return None
    fighters = [
        Fighter(
            one,
            view.name(one),
            ours=one in now.ours,
            is_up=bool(still_up(view, [one])),
            health=health_left(view, one),
            full=sheet(view, one).health,
        )
        for one in (*now.ours, *now.theirs)
    ]
    return Fight(fighters, "health", has_turns=False)


d6.fights = OwnFights(_at_the_table, _end, lambda view: d6.state(view).result)
_rest = offer_healing(d6, events.Healed)
offer_hurting(d6, events.Hurt, health)
guard_own_attack(d6, "clash")


@d6.at_reset
def _end_day(step: Step) -> None:
    expire_modifiers(step)
    _rest(step, "daily", None)


def sides(view: View) -> tuple[list[str], list[str]]:
    """Who is still in the conflict, on the side that started it and on the other."""
    under_way = conflict(view)
    return still_up(view, under_way.ours), still_up(view, under_way.theirs)


class Round:
    """One round. Making it rolls the dice. Whoever is beaten is taken out of `ours` or `theirs`."""

    def __init__(self, step: Step, ours: list[str], theirs: list[str]) -> None:
        under_way = conflict(step)
        self.step, self.rule = step, d6.settings(step)
        self.ours, self.theirs = list(ours), list(theirs)
        self.number = d6.state(step).rounds + 1
        self.is_fight = under_way.kind == "fight"
        stat: Stat = "interact" if self.is_fight else "communicate"
        self.rolls = {
            one: roll(step, one, stat, f"d6.{under_way.kind}", under_way.environment)
            for one in (*ours, *theirs)
        }
        self.rolled_against = dict.fromkeys(self.rolls, 0)

    def compare_best(self) -> int:
        """Each side's best roll stands for it, and nobody is hurt. The result is our lead."""
        ours, theirs = max(self.ours, key=self._total), max(self.theirs, key=self._total)
        total, against = self._total(ours), self._total(theirs)
        self.step.emit(events.Clashed(self.number, ours, theirs, total, against, opposing=True))
        return total - against

    def play(self) -> tuple[list[str], list[str]]:
        """Play the clashes, and return who is left on each side.

        Whoever has had to roll against an attacker makes no attack of their own.
        """
        for attacker in self._order():
            foes = self.theirs if attacker in self.ours else self.ours
            is_in = attacker in self.ours or attacker in self.theirs
            if is_in and foes and not self.rolled_against[attacker]:
                self.step.part(attacker)
                self._clash(attacker, self._defender(attacker, foes))
        if d6.state(self.step).rounds != self.number:
            self.step.emit(events.RoundPassed(self.number))
        return self.ours, self.theirs

    def _total(self, one: str) -> int:
        return self.rolls[one].total

    def _order(self) -> list[str]:
        """The larger side attacks first, from its highest roll down. Equal sides mingle."""
        if len(self.ours) != len(self.theirs):
            larger_first = sorted((self.ours, self.theirs), key=len, reverse=True)
            return [one for side in larger_first for one in self._highest_first(side)]
        if len(self.ours) == 1:
            return self.ours + self.theirs
        is_tied = any(self._total(one) in map(self._total, self.theirs) for one in self.ours)
        if is_tied and self.step.chance(Fraction(1, 2), "d6.order"):
            return self._highest_first(self.theirs + self.ours)
        return self._highest_first(self.ours + self.theirs)

    def _highest_first(self, who: list[str]) -> list[str]:
        return sorted(who, key=self._total, reverse=True)

    def _can_oppose(self, one: str) -> bool:
        return self.rolled_against[one] < sheet(self.step, one).opposes

    def _defender(self, attacker: str, foes: list[str]) -> str:
        """The attacker's target or, for the weakest, the healthiest ally who will step in."""
        if len(foes) == 1:
            return foes[0]
        step = self.step
        healths = {one: health_left(step, one) for one in foes}
        ward = min(foes, key=healths.__getitem__)
        if (target := step.choose("d6.target", attacker, foes, ward)) != ward:
            return target
        for ally in sorted(foes, key=healths.__getitem__, reverse=True):
            cares = sheet(step, ally).behaviour >= self.rule.intercept_from
            may_step_in = ally != ward and cares and self._can_oppose(ally)
            if may_step_in and step.decide("d6.intercept", ally, True):
                step.emit(events.Intercepted(self.number, ally, ward, attacker))
                return ally
        return ward

    def _clash(self, attacker: str, target: str) -> None:
        step, total, against = self.step, self._total(attacker), self._total(target)
        opposing = self._can_oppose(target)
        self.rolled_against[attacker] += 1
        self.rolled_against[target] += 1
        if not opposing:
            if self._ignores(target):
                step.emit(events.VoiceIgnored(target, attacker))
                return
            against -= self.rolls[target].die
        earlier = len(step.events)
        step.do(
            clash,
            actor=attacker,
            target=target,
            total=total,
            against=against,
            opposing=opposing,
            die=self.rolls[attacker].die,
            their_die=self.rolls[target].die,
            round=self.number,
        )
        if [*map(type, step.events[earlier:])] != [events.Clashed]:  # someone may be out
            left = [one for side in sides(step) for one in side]
            self.ours = [one for one in self.ours if one in left]
            self.theirs = [one for one in self.theirs if one in left]

    def _ignores(self, target: str) -> bool:
        """In an argument, extra voices may be ignored."""
        habit = self.rule.ignore_extra_voices
        return not self.is_fight and self.step.decide("d6.ignore", target, habit)


@d6.action("clash")
def clash(
    step: Step,
    actor: Actor,
    target: Actor,
    total: Annotated[int, About("the actor's roll")],
    against: Annotated[int, About("the target's")],
    opposing: Annotated[bool, About("the target rolls against them, and so can win")] = True,
    die: Annotated[int, About("the actor's die alone")] = 0,
    their_die: Annotated[int, About("the target's")] = 0,
    round: Annotated[int | None, About("by default, that of the last clash", 1)] = None,
) -> bool:
    """Two rolls meet in a fight or an argument. It succeeds if the actor wins and the blow lands."""
    rule, now = d6.settings(step), d6.state(step)
    among = now.conflict.ours + now.conflict.theirs if now.conflict else ()
    if not now.conflict or actor == target or actor not in among or target not in among:
        raise Refused("a clash is between two who are in a fight or an argument")
    require_standing(step, target)
    is_fight = now.conflict.kind == "fight"
    winner, loser, rolled = (actor, target, die) if total > against else (target, actor, their_die)
    margin = abs(total - against) if opposing else max(0, total - against)
    out_of_reach = margin > 0 and is_fight and not _reaches(step, winner, loser, rolled)
    hits = margin > 0 and not out_of_reach
    afterimage = hits and is_fight and strikes_afterimage(step, loser)
    lands = hits and not afterimage
    if lands and rule.damage:
        names = {"actor": winner, "target": loser, "margin": margin, "fight": int(is_fight)}
        margin = max(0, rule.damage.work_out(step, **names))
    left = health_left(step, loser) if lands else 0
    damage = min(margin, left)
    met = round or now.rounds or 1, actor, target, total, against, opposing
    step.emit(events.Clashed(*met, damage, out_of_reach, afterimage))
    if lands and damage == left and is_fight:
        beat_down(step, rule, loser)
    elif lands and damage == left:
        step.emit(events.Conceded(loser))
    return lands and winner == actor


def _reaches(view: View, winner: str, loser: str, die: int) -> bool:
    lucky = d6.settings(view).six_reaches and die == 6
    return not sheet(view, loser).ranged or lucky or sheet(view, winner).ranged
