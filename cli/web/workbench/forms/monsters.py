"""The heroes and monsters that a fight can be given: built in, in the folder, or pasted."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from forklore.cli.web.workbench.drafts import parsed
from forklore.cli.web.workbench.edits import with_item
from forklore.cli.web.workbench.forms.game import Game, name_of, whole_template
from forklore.events.errors import ForkloreError
from forklore.scenarios.includes import read_source
from forklore.scenarios.stat_blocks.bestiary import Monster
from forklore.scenarios.stat_blocks.challenge import experience
from forklore.sim.engine.config.paths import value_at
from forklore.sim.engine.loading.inheritance.inherited_changes import INCLUDE
from forklore.sim.engine.loading.inheritance.templates import LIKE, TEMPLATES, key_for, names_in

PARTY, MONSTERS = "party", "monsters"

_RATINGS = {experience(one): one for one in ["0", "1/8", "1/4", "1/2", *map(str, range(1, 31))]}


class Offer(NamedTuple):
    """A template. `file` is the one that must be included for it, if any."""

    key: str
    name: str
    stats: Mapping[str, Any]
    is_whole: bool
    file: str

    @property
    def tags(self) -> str:
        return ", ".join(names_in(self.stats.get("tags")))

    @property
    def challenge(self) -> str:
        xp = self.stats.get("xp")
        return _RATINGS.get(xp, "") if isinstance(xp, int) else ""


def heroes(game: Game) -> list[Offer]:
    return [one for one in _offers(game, game.templates.all, PARTY) if one.key != "hero"]


def monsters(game: Game) -> list[Offer]:
    """By name. Those of the folder's bestiaries are among them."""
    sources = [("", game.templates.all), *_bestiaries(game)]
    found = (one for file, its in sources for one in _offers(game, its, MONSTERS, file))
    return sorted(found, key=lambda one: one.name.casefold())


def with_template(game: Game, monster: Monster) -> tuple[str, str]:
    """The text with a pasted monster's template at its end, and the key that it has there.

    Under the key of an included template it would be merged with that, and be neither.
    """
    taken: dict[str, Any] = {
        key_for(key): None for _, templates in _bestiaries(game) for key in templates
    }
    taken |= {key_for(key): table for key, table in game.templates.all.items()}
    table = parsed(monster.toml)[TEMPLATES][monster.id]
    keys = chain([monster.id], (f"{monster.id}_{number}" for number in count(2)))
    key = next(key for key in keys if taken.get(key, table) == table)
    if key in taken:
        return game.text, key
    old, new = (f"[{TEMPLATES}.{tomlkit.key(one).as_string()}" for one in (monster.id, key))
    template = re.sub(f"(?m)^{re.escape(old)}", new, monster.toml)
    return f"{game.text.rstrip()}\n\n{template}", key


def with_bestiary(game: Game, file: str) -> Game:
    """The game with a file included, unless that would mix its monsters with this file's own."""
    text = with_item(game.text, INCLUDE, file)
    theirs = {*map(key_for, dict(_bestiaries(game)).get(file, ()))}
    for key, own in (parsed(game.text).get(TEMPLATES) or {}).items():
        if key_for(key) in theirs and value_at(own, LIKE):
            raise ForkloreError(
                f"{file} and this game each have a {name_of(key, own)}, and the two would be mixed. "
                "Under Rules, give this game's another key first."
            )
    return game.rewritten(text)


def _offers(game: Game, templates: Mapping[str, Any], side: str, file: str = "") -> Iterator[Offer]:
    """A trait has no side, and `creature` is only what the others are like."""
    every = {**game.templates.all, **templates}
    for key in templates:
        whole = whole_template(key, every)
        if whole.get("side") == side and key != "creature":
            stats = whole["stats"] if isinstance(whole.get("stats"), dict) else {}
            yield Offer(key, name_of(key, whole), stats, not whole.get("not_played"), file)


def _bestiaries(game: Game) -> Iterator[tuple[str, dict[str, Any]]]:
    """The files that have only templates, and that the game does not include yet."""
    included = {Path(one.path).resolve() for one in game.included.sources}
    for path in game.folder.scenarios():
        with suppress(ForkloreError):  # the front page says what is wrong with it
            data = read_source(path, path.name).data
            tables = value_at(data, TEMPLATES)
            if data.keys() == {TEMPLATES} and isinstance(tables, dict) and path not in included:
                yield path.name, {key: one for key, one in tables.items() if isinstance(one, dict)}
