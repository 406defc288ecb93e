"""Under the mixed policy, all five ways of dealing compete in one market."""

from collections import Counter
from collections.abc import Iterator
from typing import cast

from forklore.sim.engine.kit import Rules, Step
from forklore.sim.systems.blocks.characters import CharacterJoined, members
from forklore.sim.systems.blocks.characters.roster import ABOUT
from forklore.sim.systems.favours.events import PolicyDrawn
from forklore.sim.systems.favours.settings import POLICIES, Policy
from forklore.sim.systems.favours.state import favours, sheet


@favours.setup
def _at_the_start(rules: Rules) -> Iterator[dict[str, object]]:
    if favours.settings(rules).policy == "mixed":
        yield {"action": "favours.draw-policies"}


@favours.reacts_to(CharacterJoined)
def _newcomer(step: Step, joined: CharacterJoined) -> None:
    draw_policies(step)


@favours.action("draw-policies")
def draw_policies(step: Step) -> None:
    """Under the mixed policy, give everyone who lacks one a policy that the fewest follow now.

    It happens by itself at the start, when someone joins, and at the daily reset.
    """
    if favours.settings(step).policy != "mixed":
        return
    drawn, about = favours.state(step).policies, members(step, None, ABOUT)
    waiting = [
        actor for actor in about if actor not in drawn and not sheet(step, actor).favour_policy
    ]
    if not waiting:
        return
    followers = Counter(drawn[actor] for actor in about if actor in drawn)
    for actor in waiting:
        fewest = min(followers[policy] for policy in POLICIES)
        rarest = [policy for policy in POLICIES if followers[policy] == fewest]
        policy = cast(Policy, step.choose("favour.policy", actor, rarest))
        followers[policy] += 1
        step.emit(PolicyDrawn(actor, policy))
