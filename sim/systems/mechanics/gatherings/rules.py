"""A skill is how many people it affects at once. It works on those who are not above the actor."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Annotated

from forklore.sim.engine.core.actions import Paused
from forklore.sim.engine.kit import About, Actor, Group, OneOf, Outcome, Refused, Script, Step
from forklore.sim.systems.blocks.characters.state import level, standing
from forklore.sim.systems.mechanics.gatherings import events, policies
from forklore.sim.systems.mechanics.gatherings.settings import MAX_SKILL
from forklore.sim.systems.mechanics.gatherings.state import gatherings, places, skill_names, skills

Skill = Annotated[str, OneOf("skill", skill_names)]

# A step for each person lets the solver merge worlds, but logs who is left every time. So of a
# great crowd, only the last so many are got round a step apart.
_STEPPED = 50


@gatherings.action("affect")
def affect(
    step: Step,
    actor: Actor,
    skill: Skill,
    against: Annotated[Group, About("the opponents: a side, a kind or one character")],
    together: Annotated[bool, About("the opponents work together, if they can")] = False,
    allies: Annotated[Group | None, About("those who must get past them too")] = None,
    cover: Annotated[bool, About("the actor may cover the allies")] = True,
    otherwise: Annotated[Script | None, About("played with each one left as the target")] = None,
) -> Outcome:
    """Use a skill on a gathering. It succeeds if everyone is affected, or else got round."""
    opponents = [one for one in standing(step, against) if one != actor]
    levels = {one: level(step, one) for one in opponents}
    team = together and _can_team_up(step, opponents)
    if team:
        levels = dict.fromkeys(opponents, sum(levels.values()))
        step.emit(events.TeamedUp(tuple(opponents), levels[opponents[0]]))

    party = [one for one in standing(step, allies) if one not in levels] if allies else []
    party = [one for one in party if one != actor]
    covered = _cover(step, actor, skill, party, levels) if cover else {}
    taken = len(covered) if gatherings.settings(step).allies_use_places else 0
    left = _face(step, actor, skill, places(step, actor, skill) - taken, levels, team)
    for ally in party:
        if ally not in covered:
            left += _face(step, ally, skill, places(step, ally, skill), levels, team)

    if left and otherwise:
        return _get_round(step, True, otherwise.place, " ".join(dict.fromkeys(left)))
    return not left


@gatherings.action("task")
def task(
    step: Step,
    actor: Actor,
    skill: Skill,
    people: Annotated[int, About("how many ordinary people it would take", 1)],
) -> bool:
    """Do a task with no people in it, as if against the ordinary people that it would take."""
    room, reach = places(step, actor, skill), _reach(step, actor)
    done = people <= room and gatherings.settings(step).ordinary_level <= reach
    step.emit(events.TaskTried(actor, skill, room, reach, people, done))
    return done


@gatherings.action("grow-skill", passive=True)
def grow_skill(step: Step, actor: Actor, skill: Skill) -> None:
    """A skill grows, so that it affects more people."""
    rule, now = gatherings.settings(step), places(step, actor, skill)
    if now == MAX_SKILL:
        raise Refused(f"a skill is limited to {MAX_SKILL:,}")
    grown = max(1, 2 * now) if rule.growth == "double" else now + rule.grows_by
    step.emit(events.SkillGrew(actor, skill, min(grown, MAX_SKILL)))


def _can_team_up(step: Step, opponents: list[str]) -> bool:
    always = gatherings.settings(step).teamwork == "always"
    skilled = (any(skills(step, one).values()) for one in opponents)
    return len(opponents) > 1 and (always or any(skilled))


def _cover(
    step: Step, actor: str, skill: str, party: list[str], levels: dict[str, int]
) -> dict[str, None]:
    """The allies who share the actor's result, in order. The others use their own skill."""
    costly, room = gatherings.settings(step).allies_use_places, places(step, actor, skill)
    highest = max(levels.values(), default=0)
    covered: dict[str, None] = {}
    for ally in party:
        manages = places(step, ally, skill) >= len(levels) and level(step, ally) >= highest
        if room and step.decide("gatherings.cover", actor, policies.covers(costly, manages)):
            covered[ally] = None
            room -= costly
    if covered:
        step.emit(events.AlliesCovered(actor, tuple(covered)))
    return covered


def _face(
    step: Step, actor: str, skill: str, room: int, levels: dict[str, int], team: bool
) -> list[str]:
    """One character's try, and those whom it leaves. A team is affected whole or not at all."""
    picked = dict.fromkeys(levels if room >= len(levels) else ())
    if room < len(levels) and not team:
        picked = dict.fromkeys(_picks(step, actor, room, levels))
    reach = _reach(step, actor) if picked else level(step, actor)
    affected = tuple(one for one in levels if one in picked and levels[one] <= reach)
    resisted = tuple(one for one in levels if one in picked and levels[one] > reach)
    unreached = tuple(one for one in levels if one not in picked)
    step.emit(events.GatheringFaced(actor, skill, room, reach, affected, resisted, unreached))
    return [*resisted, *unreached]


def _picks(step: Step, actor: str, room: int, levels: dict[str, int]) -> Iterator[str]:
    """Of those alike in kind and level only the next is offered, which keeps a crowd cheap."""
    queues: dict[tuple[str, int], deque[str]] = defaultdict(deque)
    for one in levels:
        queues[step.rules.cast.kind(step, one), levels[one]].append(one)
    policy = gatherings.settings(step).policy
    for _ in range(room):
        options = {queue[0]: queue for queue in queues.values() if queue}
        seen = {one: levels[one] for one in options}
        alike = {one: len(queue) for one, queue in options.items()}
        habit = policies.pick(policy, level(step, actor), seen, alike)
        yield options[step.choose("gatherings.pick", actor, list(options), habit)].popleft()


def _reach(step: Step, actor: str) -> int:
    """The highest level that the actor affects this time."""
    die = gatherings.settings(step).die
    if die is None:
        return level(step, actor)
    ready = die.dice(step, {**step.scope, "actor": actor})
    return level(step, actor) + step.roll(ready.text, "gatherings.die", actor)


@gatherings.stage("get-round")
def _get_round(step: Step, success: bool | None, script: str, left: str) -> Outcome:
    """Get round each in turn, until one try fails. `left` holds their keys, between spaces."""
    entries, queue = step.rules.scripts.get(script), deque(left.split())
    while success and queue:
        step.turn(target := queue.popleft())
        outcome = entries.play(step, target=target) if entries else None
        if isinstance(outcome, Paused):
            return step.then(outcome, _get_round, script=script, left=" ".join(queue))
        success = outcome
        if success and 0 < len(queue) <= _STEPPED:
            return step.later(_get_round, success=True, script=script, left=" ".join(queue))
    return bool(success)
