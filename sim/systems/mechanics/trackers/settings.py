"""How a tracker is set up."""

from fractions import Fraction

from attrs import frozen

from forklore.sim.dice.syntax import MAX_SIDES
from forklore.sim.engine.kit import (
    MAX_DAYS,
    FrozenMap,
    Given,
    Script,
    SettingFormula,
    omit_if_default,
    setting,
)


class RollStep(SettingFormula):
    reads = FrozenMap(
        roll=Given("what its die shows"),
        position=Given("where it stands; of a split pair, the one that is rolled for"),
        sides=Given("the sides of its die"),
        usual=Given("1, or extreme_step on a 1 or the top face"),
    )


@frozen
class Tracker:
    name: str = setting("", "what the story calls it; by default, its key")
    sides: int = setting(
        6, "the sides of its die, and its number of positions", min=3, max=MAX_SIDES, lasting=True
    )
    start: int | None = setting(
        None, "its first position; by default, half its sides", starting=True
    )
    every: int = setting(5, "days between rolls", min=1, max=MAX_DAYS)
    extreme_step: int = setting(1, "how far a 1 or the top face moves it", min=1, max=MAX_SIDES)
    step: RollStep | None = omit_if_default(None, "how far a roll moves it, if not the usual")
    repel: bool = setting(False, "it moves away from the roll, not toward it")
    lose_at: int = setting(1, "the opposition wins at this position or below", min=1)
    win_at: int | None = setting(None, "the players win here or above; by default, the top", min=3)
    split_chance: Fraction = setting(
        0, "the chance of a third faction, on a roll equal to the position", min=0, max=1
    )
    split_again: bool = setting(False, "it can split anew once a third faction has dropped out")
    mission: Script = setting([], "how a mission on this front is played; by default, [missions]")
    on_win: Script = setting([], "what follows if the players win it")
    on_loss: Script = setting([], "what follows if the opposition wins it")
    on_third: Script = setting([], "what follows if a third faction wins it")

    @property
    def top(self) -> int:
        return self.win_at or self.sides

    @property
    def first_position(self) -> int:
        return max(2, self.sides // 2) if self.start is None else self.start

    def __attrs_post_init__(self) -> None:
        if self.top > self.sides:
            raise ValueError(f"win_at must be at most its sides, {self.sides}, not {self.top}")
        if not self.lose_at < self.first_position < self.top:
            raise ValueError(
                f"start must be above {self.lose_at} and below {self.top}, "
                f"not {self.first_position}"
            )
