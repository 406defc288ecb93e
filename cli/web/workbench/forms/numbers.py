"""What each of a game's numbers is called, and what it means."""

from typing import NamedTuple

from forklore.cli.web.shared.words import Words
from forklore.cli.web.workbench.forms.game import Game, stat_label
from forklore.cli.web.workbench.forms.sliders import Slider
from forklore.sim.engine.config.paths import NUMBERS
from forklore.sim.engine.loading.templates import TEMPLATES

_THE_GAME = "The game"


class Number(NamedTuple):
    """It `is_foremost` if this file writes it, or if any file has named it for others to change."""

    slider: Slider
    owner: str
    name: str
    help: str
    is_foremost: bool

    @property
    def in_full(self) -> str:
        return self.name if self.owner == _THE_GAME else f"{self.owner}: {self.name}"


def named(game: Game, words: Words, sliders: list[Slider]) -> list[Number]:
    """A comment in the file says more than the help that every game shares."""
    numbers = []
    for one in sliders:
        table, *keys = one.place.split(".")
        if table == NUMBERS or not keys:
            owner, name = _THE_GAME, (keys or [table])[0]
        else:
            owner, name = words.place(one.place)
            owner += " (template)" * (table == TEMPLATES)
        own_help = one.help if table == NUMBERS else ""
        meaning = own_help or game.comment_on(one.place) or one.help
        name = stat_label(name.removeprefix("stats ") or keys[-1])
        numbers.append(Number(one, owner, name, meaning, one.is_written or table == NUMBERS))
    return numbers
