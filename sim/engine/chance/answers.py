"""The events that answer a request for chance or a choice.

No projection reads them. A rule turns what it read into events of its own, which is why the
solver may merge all the answers that a rule cannot tell apart.
"""

from fractions import Fraction
from typing import Literal, TypeAlias

from forklore.events.envelope import Event, event
from forklore.events.values import FrozenMap

Source: TypeAlias = Literal["seed", "policy", "person", "override", "import", "kept"]
"""An answer is `kept` if the seed or a policy gave it before an amendment, and now would not."""

RECOMPUTED = ("seed", "policy")
"""Sources whose answers the rules can work out again. All others are inputs."""

FORKLORES = (*RECOMPUTED, "kept")
"""Sources of the answers that nobody gave."""

ON_A_REROLL = "on a reroll"
"""The reason of a roll that replaces some dice of an earlier one."""

Raw: TypeAlias = tuple[int, ...] | tuple[str, ...] | str
"""An answer as it came: faces, cards, or one option."""


class MadeUp(tuple[int, ...]):
    """Faces that nobody threw. They were found to fit a total."""


@event("answer")
class Answer(Event):
    actor: str | None
    purpose: str
    source: Source

    @property
    def raw(self) -> Raw:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.raw if isinstance(self.raw, str) else ", ".join(map(str, self.raw))


@event("dice.rolled")
class DiceRolled(Answer, omit_defaults=True):
    """`faces` are in the order thrown; `dropped` and `rerolled` are positions among them.

    A script gives its `reason` as the story says it: "to attack Cleric". An imported roll has no
    formula that can be evaluated, so once it is `amended`, its total is part of the answer. If
    someone gave the `total_only`, the faces were made up to fit it.
    """

    expression: str
    total: int
    faces: tuple[int, ...]
    dropped: tuple[int, ...]
    rerolled: tuple[int, ...]
    reason: str | None = None
    amended: bool = False
    total_only: bool = False

    @property
    def raw(self) -> Raw:
        if self.total_only:
            return MadeUp(self.faces)
        return (*self.faces, self.total) if self.amended else self.faces

    def __str__(self) -> str:
        return f"{self.expression} = {self.total}" if self.expression else str(self.total)


@event("chance.taken")
class ChanceTaken(Answer):
    odds: FrozenMap[str, Fraction]
    result: str

    @property
    def raw(self) -> Raw:
        return self.result


@event("card.drawn")
class CardDrawn(Answer):
    deck: str
    card: str

    @property
    def raw(self) -> Raw:
        return (self.card,)


@event("cards.dealt")
class CardsDealt(Answer):
    deck: str
    cards: tuple[str, ...]

    @property
    def raw(self) -> Raw:
        return self.cards


@event("choice.made")
class ChoiceMade(Answer, omit_defaults=True):
    """Of a great many `options` it keeps only the one chosen, and how many it was `out_of`."""

    options: tuple[str, ...]
    choice: str
    out_of: int | None = None

    @property
    def raw(self) -> Raw:
        return self.choice


ANSWERS = (DiceRolled, ChanceTaken, CardDrawn, CardsDealt, ChoiceMade)
ANSWER_TYPES = tuple(kind.event_type for kind in ANSWERS)
