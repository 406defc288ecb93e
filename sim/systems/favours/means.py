"""What people have beside IOUs: goods to barter, and a purse of petty favours."""

from typing import Annotated

from forklore.sim.engine.kit import About, Actor, FrozenMap, Step, View, round_half_up
from forklore.sim.systems.blocks.characters import standing
from forklore.sim.systems.favours import state
from forklore.sim.systems.favours.events import (
    IncomeEarned,
    MeansChanged,
    PurseSearched,
    TokenSpent,
)
from forklore.sim.systems.favours.ious import require_about, require_standing, require_two
from forklore.sim.systems.favours.settings import MAX_POINTS
from forklore.sim.systems.favours.state import favours

Gain = Annotated[int, About("add this much; negative to take away", -MAX_POINTS, MAX_POINTS)]


@favours.action("gain-means", passive=True)
def gain_means(step: Step, actor: Actor, goods: Gain = 0, tokens: Gain = 0) -> None:
    """Gain or lose goods to barter, or tokens for the purse. Neither goes below 0."""
    require_about(step, actor)
    goods = max(goods, -state.goods(step, actor))
    tokens = max(tokens, -state.tokens(step, actor))
    if goods or tokens:
        step.emit(MeansChanged(actor, goods, tokens))


@favours.action("petty-favour")
def petty_favour(step: Step, actor: Actor, target: Actor) -> bool:
    """Pay the target a token for some small help. It fails if the actor's purse is empty."""
    require_two(step, actor, target)
    require_standing(step, target)
    if not state.tokens(step, actor):
        return False
    step.emit(TokenSpent(actor, target))
    return True


@favours.action("search-purse")
def search_purse(step: Step, actor: Actor, target: Actor) -> bool:
    """Look in the actor's purse for a token that the target issued. If found, it is handed back."""
    require_two(step, actor, target)
    rule, has_any = favours.settings(step).purse, state.tokens(step, actor) > 0
    found = has_any and rule.search.value(step, "favour.search") > rule.difficulty
    step.emit(PurseSearched(actor, target, found))
    if found:
        step.emit(TokenSpent(actor, target))
    return found


def earn(step: Step) -> None:
    earners = state.dealers(step, standing(step, None))
    if favours.settings(step).income.names:
        earned = {one: goods for one in earners if (goods := _income(step, one)) > 0}
    else:
        earned = dict.fromkeys(earners, flat) if (flat := _income(step)) > 0 else {}
    if earned:
        step.emit(IncomeEarned(FrozenMap(earned)))


def _income(view: View, actor: str | None = None) -> int:
    return min(round_half_up(favours.settings(view).income.of(view, {"actor": actor})), MAX_POINTS)
