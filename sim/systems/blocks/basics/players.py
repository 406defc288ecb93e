"""Players' aliases, who rolls openly, and which dice are best low. Only the log keeps these."""

import re
from fnmatch import fnmatchcase
from typing import Annotated, Any, Self

from forklore.sim.engine.chance.requests import split
from forklore.sim.engine.config.converter import structure
from forklore.sim.engine.config.kinds import Custom
from forklore.sim.engine.core.story import listed
from forklore.sim.engine.kit import About, Event, Refused, Step, Story, event
from forklore.sim.systems.blocks.basics.rules import basics


class Names(Custom):
    """A list, or text with commas between them."""

    __slots__ = ("data", "each")

    def __init__(self, data: str | tuple[str, ...]) -> None:
        self.data = data
        self.each = tuple(split(data)) if isinstance(data, str) else data

    @classmethod
    def of_data(cls, data: Any) -> Self:
        return cls(data if isinstance(data, str) else structure(tuple[str, ...], data))


def is_alias(name: str, alias: str) -> bool:
    """Only * is special, since names have brackets and question marks."""
    return fnmatchcase(name.casefold(), re.sub(r"[\[?]", r"[\g<0>]", alias.casefold()))


@event("player.named")
class PlayerNamed(Event):
    name: str
    aliases: tuple[str, ...]


@basics.action("player", for_people=True)
def name_player(
    step: Step,
    name: str,
    aliases: Annotated[Names, About("with commas between; * stands for anything")],
) -> None:
    """Say that several characters or chat names are one player, whose luck is judged as one."""
    if not name.strip() or not aliases.each:
        raise Refused('name a player and their aliases, as in: name=Sam aliases="Vex, Trinket"')
    step.emit(PlayerNamed(name.strip(), aliases.each))


@basics.tells(PlayerNamed)
def _tell(event: PlayerNamed, story: Story) -> str:
    return f"{event.name} plays {listed([story.name(alias) for alias in event.aliases])}."


@event("table.rolled_openly")
class RolledOpenly(Event):
    aliases: tuple[str, ...]


@basics.action("rolled-openly", for_people=True)
def rolled_openly(
    step: Step,
    aliases: Annotated[Names, About("with commas between, or players; * stands for anything")],
    sources: Annotated[tuple[str, ...], About("kinds of log; by default, those imported")] = (),
) -> None:
    """Say who never rolled in secret, where an imported log does not. It replaces the last list."""
    step.emit(RolledOpenly(aliases.each))


@basics.tells(RolledOpenly)
def _tell_open(event: RolledOpenly, story: Story) -> str:
    names = ["Everyone" if alias == "*" else story.name(alias) for alias in event.aliases]
    return f"{listed(names) or 'Nobody'} rolled in the open."


@event("table.low_is_lucky")
class LowIsLucky(Event):
    dice: tuple[str, ...]


@basics.action("low-is-lucky", for_people=True)
def low_is_lucky(
    step: Step, dice: Annotated[Names, About("such as d100, or 3d6 for just three; or none")]
) -> None:
    """Say which dice the game rolls under, for luck and for recaps. It replaces the last list."""
    kinds = [one.lower().replace("%", "100") for one in dice.each if one.lower() != "none"]
    for kind in kinds:
        if not re.fullmatch(r"([1-9]\d{0,3})?d[1-9]\d{0,6}", kind):
            raise Refused(f"'{kind}' is no die; write such as d100 or 3d6, or none")
    step.emit(LowIsLucky(tuple(kinds)))


@basics.tells(LowIsLucky)
def _tell_low(event: LowIsLucky, story: Story) -> str:
    return f"Low is lucky on {listed(list(event.dice)) or 'no die'}."
