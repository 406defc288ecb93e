"""What minions choose when left to themselves. Each sees only what it is given."""

from collections.abc import Sequence

from forklore.sim.systems.games.dgrpg.settings import ATTRIBUTES, Attribute, Resolve


def by_priority(unscored: Sequence[Attribute], prized: Sequence[Attribute]) -> list[Attribute]:
    """The order in which attributes get the best scores."""
    return [name for name in dict.fromkeys([*prized, *ATTRIBUTES]) if name in unscored]


def purchase(affordable: range, points: int, to_buy: int, lean: int) -> int:
    """An even share of the points, and `lean` more."""
    return max(affordable[0], min(affordable[-1], points // to_buy + lean))


def fights_on(resolve: Resolve, frenzied: bool, alone: bool) -> bool:
    return frenzied or resolve == "always" or (resolve == "cornered" and alone)


def shields(own_vigour: int, ally_vigour: int) -> bool:
    return own_vigour > ally_vigour


def deed(options: Sequence[str], weakened_one: bool) -> str:
    """A Jinx casts while there are spells: one weakening first, and then bolstering."""
    liking = ("blast", "bolster", "weaken") if weakened_one else ("blast", "weaken", "bolster")
    return next((spell for spell in liking if spell in options), "attack")
