"""Finding faces that make a wanted total, for someone who asks "what if it had been 11?"."""

from collections.abc import Iterator

from forklore.sim.dice.dice import Dice
from forklore.sim.dice.exact.weights import TooManyOutcomes
from forklore.sim.dice.neighbours import Hand, thrown
from forklore.sim.dice.parse.parser import quoted
from forklore.sim.dice.roll import Roll
from forklore.sim.dice.syntax import DiceError

_THROWS = 500_000


def roll_totalling(dice: Dice, total: int) -> Roll:
    """A roll with this total. It is refused if there is none, or none can be found."""
    search = _Search(dice)
    for roll in search.rolls(total):
        if roll.total == total:
            return roll
        if search.throws > _THROWS:
            break
    try:
        odds = dice.odds()
    except TooManyOutcomes:
        odds = {}
    if not odds or (total,) in odds:
        raise DiceError(f"found no way for {quoted(dice.text)} to total {total}; give its faces")
    [low], [high] = min(odds), max(odds)
    span = "" if low < total < high else f"; it gives {low} to {high}"
    raise DiceError(f"{quoted(dice.text)} cannot total {total}{span}")


class _Search:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self.throws = 0

    def rolls(self, total: int) -> Iterator[Roll]:
        """Likely rolls first, and then all of them."""
        yield from self._steer(total)
        pending: list[Hand] = [{}]
        for forced in pending:
            roll, shown = self._try(forced)
            if roll:
                yield roll
            fixed = dict(forced)
            for key, (face, sides) in shown.items():
                if key not in forced:
                    self.throws += len(sides)
                    if self.throws > _THROWS:
                        return
                    pending += [fixed | {key: (other, sides)} for other in sides if other != face]
                    fixed[key] = face, sides

    def _steer(self, total: int) -> Iterator[Roll]:
        """Turn each die in turn to the face that comes nearest. That solves sums and keeps."""
        forced: Hand = {}
        while True:
            now, shown = self._try(forced)
            key = next((key for key in shown if key not in forced), None)
            if now is None or key is None:
                return
            face, sides = shown[key]
            gap = total - now.total
            near = sides if len(sides) <= 20 else (sides[0], face - gap, face + gap, sides[-1])
            misses = {}
            for other in sorted((other for other in near if other in sides), reverse=gap > 0):
                if roll := self._try(forced | {key: (other, sides)})[0]:
                    yield roll
                    misses[other] = abs(total - roll.total)
            forced[key] = min(misses, key=misses.__getitem__, default=face), sides

    def _try(self, forced: Hand) -> tuple[Roll | None, Hand]:
        roll, shown = thrown(self._dice, forced)
        self.throws += len(shown)
        return roll, shown
