"""With [favours] on, a Creep who trades favours gets the better of every deal in goods."""

from forklore.sim.engine.kit import Step, round_half_up
from forklore.sim.systems.favours.events import FavourGranted, IouPassed
from forklore.sim.systems.favours.means import gain_means
from forklore.sim.systems.favours.state import goods
from forklore.sim.systems.games.dgrpg.events import Haggled
from forklore.sim.systems.games.dgrpg.minions import knows
from forklore.sim.systems.games.dgrpg.state import dgrpg


@dgrpg.reacts_to(FavourGranted)
def _bartered(step: Step, deal: FavourGranted) -> None:
    _haggle(step, deal.actor, deal.giver, deal.goods)


@dgrpg.reacts_to(IouPassed)
def _sold(step: Step, deal: IouPassed) -> None:
    _haggle(step, deal.actor, deal.holder, deal.price)


def _haggle(step: Step, one: str, other: str, price: int) -> None:
    """The cut comes from the other party, so it creates no value. Two traders cancel out."""
    minions = dgrpg.state(step).minions
    traders = [who for who in (one, other) if who in minions and knows(step, who, "trading")]
    if price <= 0 or len(traders) != 1:
        return
    trader, mark = (one, other) if traders == [one] else (other, one)
    if cut := min(round_half_up(price * dgrpg.settings(step).creep.trading_cut), goods(step, mark)):
        step.emit(Haggled(trader, mark, cut))
        gain_means(step, mark, goods=-cut)
        gain_means(step, trader, goods=cut)
