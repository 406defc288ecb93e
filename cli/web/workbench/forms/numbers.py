"""What each of a game's numbers is called, and what it means."""

from typing import NamedTuple

from forklore.cli.summaries.words import Words
from forklore.cli.web.workbench.forms.game import Game, name_of, stat_label
from forklore.cli.web.workbench.forms.sliders import Slider
from forklore.sim.engine.config.paths import NUMBERS
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.inheritance.templates import TEMPLATES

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
    """The game's own come first."""
    numbers = (_named(game, words, one) for one in sliders)
    return sorted(numbers, key=lambda one: one.owner != _THE_GAME)


def _named(game: Game, words: Words, slider: Slider) -> Number:
    """A comment in the file says more than the help that every game shares."""
    table, *keys = slider.place.split(".")
    meaning = game.comment_on(slider.place) or slider.help
    if table == NUMBERS:
        return Number(slider, _THE_GAME, stat_label(keys[0]), slider.help or meaning, True)
    owner, name = words.place(slider.place) if keys else (_THE_GAME, table)
    if table == TEMPLATES:
        owner = f"{name_of(keys[0], game.templates.all.get(keys[0], {}))} (template)"
        name = words.keys(keys[1:])
    if table in (CAST, TEMPLATES) and keys[1:2] == ["stats"]:
        name, meaning = words.keys(keys[2:]), game.comment_on(slider.place)
    return Number(slider, owner, stat_label(name or keys[-1]), meaning, slider.is_written)
