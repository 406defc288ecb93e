"""An errand is a mission for someone else: it works off a debt, or pays for help in advance."""

from forklore.sim.engine.kit import Outcome, Step
from forklore.sim.systems.blocks.characters import put_out
from forklore.sim.systems.favours.events import ErrandBegan, ErrandFailed
from forklore.sim.systems.favours.state import favours


def run_errand(step: Step, runner: str, patron: str) -> Outcome:
    rule = favours.settings(step).errands
    step.emit(ErrandBegan(runner, patron))
    if rule.play:
        return step.then(rule.play.play(step, actor=runner, target=patron), _return, runner=runner)
    success = _return(step, step.chance(rule.success, "favour.errand", runner), runner)
    if not success and rule.days_out:
        put_out(step, runner, rule.days_out)
    return success


@favours.stage("return")
def _return(step: Step, success: bool | None, runner: str) -> bool:
    """An errand with no test in it is done by being run."""
    if success is False:
        step.emit(ErrandFailed(runner))
    return success is not False
