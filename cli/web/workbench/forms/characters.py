"""The form of any game's characters: adding, copying, changing and removing them."""

import re
from typing import Any, NamedTuple

from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.edits import with_value, without, without_override
from forklore.cli.web.workbench.forms.game import Game, name_of, stat_label, whole_template
from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.paths import value_at
from forklore.sim.engine.config.problems import join
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.inheritance.templates import LIKE
from forklore.sim.engine.loading.rulebook import Rulebook

_TEXTS = ("name", "side")


class Field(NamedTuple):
    """`at` is its path in the character's table."""

    at: str
    label: str
    value: object
    help: str = ""


class Card(NamedTuple):
    """One table of `[characters]`. `source` names the included file that it comes from, if any."""

    key: str
    name: str
    side: str
    level: int
    size: int
    stats: dict[str, Field]
    help: str
    source: str
    not_played: list[str]


def cards(game: Game, rules: Rulebook) -> list[Card]:
    return [_card(game, rules, key) for key in game.cast]


def models(game: Game) -> dict[str, str]:
    """The names of the templates that are someone. Where some have a side, the rest are traits."""
    whole = {key: whole_template(key, game.templates.all) for key in game.templates.all}
    sided = {key: one for key, one in whole.items() if "side" in one}
    return {key: name_of(key, one) for key, one in (sided or whole).items()}


def removed(game: Game) -> list[str]:
    """The keys of those whom an included file has, and this one leaves out."""
    own = value_at(game.included.sources[-1].data, CAST) or {}
    return [key for key, one in own.items() if one is False]


def joined(game: Game, name: str, table: dict[str, Any]) -> str:
    """The text with one more character, who is called by the name or the nearest that is free."""
    key, name = game.newcomer(name)
    table = {field: one for field, one in table.items() if field != "name"}
    text = with_value(game.text, join(CAST, key), table)
    if game.rewritten(text).name_of(key) == name:
        return text
    return with_value(text, join(CAST, key, "name"), name)


def add_character(game: Game, draft: Draft) -> str:
    """With a `model`, which is a template or a character, or from nothing."""
    kind, _, key = draft["model"].partition(":")
    if kind == "character":
        name = game.name_of(key)
        return joined(game, draft["name"] or name, game.data[CAST][key])
    if not (name := draft["name"] or models(game).get(key, "")):
        raise ForkloreError("give the character a name")
    return joined(game, name, {LIKE: key} if key else {})


def remove_character(game: Game, draft: Draft) -> str:
    game.character(key := draft["key"])
    if len(game.cast) == 1:
        raise ForkloreError(f"{game.name_of(key)} is the only character left; add another first")
    text = without(game.text, place := join(CAST, key))
    return with_value(text, place, False) if game.inherits(place) else text


def bring_back(game: Game, draft: Draft) -> str:
    key = draft["key"]
    return without(game.text, join(CAST, key)) if key in removed(game) else game.text


def step(game: Game, draft: Draft) -> str:
    """One more or fewer of a kind, or of its levels."""
    now = game.character(draft["key"]).get(draft["at"], 1)
    return changed(game, draft["key"], draft["at"], now + (1 if draft["by"] == "1" else -1))


def set_field(game: Game, draft: Draft) -> str:
    at, typed = draft["at"], draft["value"].replace("−", "-")
    is_number = at not in _TEXTS and re.fullmatch(r"[+-]?\d{1,15}", typed, re.ASCII)
    return changed(game, draft["key"], at, int(typed) if is_number else typed or None)


def changed(game: Game, key: str, at: str, value: object) -> str:
    """With None, the character has what they would inherit, or else the default."""
    game.character(key)
    own = join(CAST, key)
    if value is not None:
        return with_value(game.text, join(own, at), value)
    text = without_override(game.text, join(own, at), within=own)
    return text if key in game.rewritten(text).cast else with_value(text, own, {})


def _card(game: Game, rules: Rulebook, key: str) -> Card:
    table, place = game.cast[key], join(CAST, key)
    members = {who: one for who, one in rules.start.slices[CAST].items() if one.kind == key}
    first = next(iter(members), None)

    def field(stat: str, written: object) -> Field:
        """A formula shows what it comes to as the game starts."""
        trait = rules.names.traits.get(stat)
        value = int(trait.read(rules.start, first)) if trait and first else written
        at = join("stats", stat)
        return Field(at, stat_label(stat), value, game.comment_on(join(place, at)))

    stats = table.get("stats") or {}
    sources = [one.name for one in game.included.sources[:-1] if value_at(one.data, place)]
    return Card(
        key=key,
        name=name_of(key, table),
        side=table.get("side", "players"),
        level=table.get("level", 1),
        size=table.get("count", 1),
        stats={stat: field(stat, one) for stat, one in stats.items() if not isinstance(one, list)},
        help=game.comment_on(place),
        source=sources[0] if sources else "",
        not_played=table.get("not_played", []),
    )
