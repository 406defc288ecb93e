"""The numbers of HeckaRPG, and the cards that a character starts with."""

from typing import Annotated, TypeAlias

from attrs import frozen

from forklore.sim.engine.kit import OneOf, Script, setting
from forklore.sim.systems.games.heckarpg.cards import CHARACTERS

MAX_DRAW = 20

CharacterCard: TypeAlias = Annotated[str, OneOf("character card", lambda rules: CHARACTERS.cards)]


@frozen
class HeckaRpg:
    draw: int = setting(5, "the cards drawn for a check", min=1, max=MAX_DRAW)
    difficulty: int = setting(2, "matches needed by a check that names none", min=1, max=MAX_DRAW)
    take_difficulty: int = setting(3, "matches needed to take Determination", min=1, max=MAX_DRAW)
    give_difficulty: int = setting(4, "matches needed to give Determination", min=1, max=MAX_DRAW)
    determination: int = setting(5, "Determination at the start and after a rest", min=1, max=50)
    max_determination: int = setting(10, "the most Determination that anyone has", min=1, max=50)
    face_down: bool = setting(
        True,
        "Determination is cards, kept out of the deck; false makes it a counter, for `solve`",
        starting=True,
    )
    darkness_costs: int = setting(1, "Determination lost by drawing Darkness", min=0, max=50)
    omnihedron_gives: int = setting(1, "Determination won by drawing the Omnihedron", min=0, max=50)
    on_watcher: Script = setting([], "played when the Watcher reveals something useful")

    def __attrs_post_init__(self) -> None:
        if self.determination > self.max_determination:
            raise ValueError("'determination' is above 'max_determination'; raise that too")
        if self.difficulty > self.draw:
            raise ValueError(f"'difficulty' is above the {self.draw} that a check can 'draw'")


@frozen
class Attributes:
    body: CharacterCard | None = setting(
        None, 'their Body card, such as "king-hearts"; by default, dealt', starting=True
    )
    mind: CharacterCard | None = setting(
        None, 'their Mind card, such as "hunter-red"; by default, dealt', starting=True
    )

    @property
    def cards(self) -> list[str]:
        return [card for card in (self.body, self.mind) if card]


@frozen
class Sheet:
    heckarpg: Attributes = setting({}, "their cards in HeckaRPG")
