"""The questions of `state.py` that other systems' kernels ask."""

from forklore.sim.kernel.blocks.characters import DEAD, OUT, RETIRED, STANDING, status
from forklore.sim.kernel.kit import Refused, Step, Who
from forklore.sim.kernel.machine import inline


@inline
def is_standing(actor: Who) -> bool:
    return status[actor] == STANDING


@inline
def is_present(actor: Who) -> bool:
    return status[actor] <= OUT


def require_present(step: Step, actor: Who) -> None:
    if status[actor] == DEAD:
        raise Refused(f"{step.name(actor)} is dead")
    if status[actor] == RETIRED:
        raise Refused(f"{step.name(actor)} is retired")


def require_standing(step: Step, actor: Who) -> None:
    if status[actor] == OUT:
        raise Refused(f"{step.name(actor)} is out of action")
    require_present(step, actor)
