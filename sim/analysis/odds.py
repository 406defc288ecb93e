"""One expression by itself: rolled, or with its exact odds. It imports little, to start quickly."""

from dataclasses import dataclass
from fractions import Fraction

from forklore.sim.dice.dice import Dice, dice
from forklore.sim.dice.parse.d66 import text_spelt_out, tree_spelt_out
from forklore.sim.dice.parse.mistakes import mistakes, notes
from forklore.sim.dice.parse.parser import quoted
from forklore.sim.dice.syntax import DiceError
from forklore.sim.engine.chance import luck


@dataclass(frozen=True, kw_only=True)
class Rolled:
    """`dropped` and `rerolled` are positions in `faces`.

    `notes` say how it was read, where another tool would read it otherwise.
    """

    expression: str
    total: int
    faces: tuple[int, ...]
    dropped: tuple[int, ...]
    rerolled: tuple[int, ...]
    seed: int
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Odds:
    """Exploding dice leave a tiny chance `unresolved`, of totals that were not followed.

    `notes` are as for `Rolled`.
    """

    mean: Fraction
    distribution: dict[int, Fraction]
    unresolved: Fraction
    notes: tuple[str, ...] = ()


def roll(expression: str, *, seed: int | None = None) -> Rolled:
    """Roll an expression such as "4d6kh3". One seed always gives the same dice."""
    seed = luck.seed_or_fresh(seed)
    key = luck.request_key(luck.stream(luck.seed_key(seed), None, "roll"), 1, 0)
    ready = _as_meant(expression)
    total, _, faces, dropped, rerolled, _, _ = ready.roll(luck.thrower(key))
    return Rolled(
        expression=ready.text,
        total=total,
        faces=faces,
        dropped=dropped,
        rerolled=rerolled,
        seed=seed,
        notes=tuple(notes(expression)),
    )


def odds(expression: str) -> Odds:
    """The exact chance of each total."""
    distribution = {total: chance for (total,), chance in _as_meant(expression).odds().items()}
    resolved = sum(distribution.values(), Fraction(0))
    mean = sum(total * chance for total, chance in distribution.items()) / resolved
    return Odds(
        mean=mean,
        distribution=distribution,
        unresolved=1 - resolved,
        notes=tuple(notes(expression)),
    )


def _as_meant(expression: str) -> Dice:
    written = dice(expression)
    for cause in mistakes(written.text, written.tree):
        raise DiceError(f"{quoted(written.text)}: {cause}")
    has_digits = "66" in written.text and tree_spelt_out(written.tree) != written.tree
    return dice(text_spelt_out(written.text)) if has_digits else written
