"""The form of a fifth-edition day: a party, and fights with rests between them."""

from pathlib import Path
from typing import Any, NamedTuple

from forklore.cli.summaries.words import label
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.forms import characters
from forklore.cli.web.workbench.forms.characters import changed, joined
from forklore.cli.web.workbench.forms.game import Game, name_of, whole_template
from forklore.cli.web.workbench.forms.monsters import MONSTERS, PARTY, with_bestiary
from forklore.events.errors import ForkloreError
from forklore.scenarios.sources import TO_INCLUDE_FOLDER
from forklore.sim.engine.config.paths import value_at
from forklore.sim.engine.loading.inheritance.templates import LIKE, names_in

NEW_FIGHT = Path(__file__).with_name("my-fight.toml")

RESTS = {0: "No rest", 1: "A short rest", 8: "A long rest"}
"""By the hours that each takes at least."""

_FIGHT, _REST = "stats.encounter", "stats.rest_before"


class Fight(NamedTuple):
    """`number` is its monsters' `encounter`, and `rest` is one of `RESTS`."""

    number: int
    rest: int
    keys: list[str]


def is_fight(game: Game) -> bool:
    """Whether the day is that of `5e`. Under another schedule, monsters' stats say nothing of it."""
    is_of_5e = game.included.source_of("schedule").path.is_relative_to(TO_INCLUDE_FOLDER / "5e")
    stats = (
        value_at(game.cast[key], at) for key in _side(game, MONSTERS) for at in (_FIGHT, _REST)
    )
    return is_of_5e and all(type(one) is int for one in stats)


def fights(game: Game) -> list[Fight]:
    groups: dict[int, list[str]] = {}
    for key in _side(game, MONSTERS):
        groups.setdefault(value_at(game.cast[key], _FIGHT), []).append(key)
    return [
        Fight(number, _rest_before(game, keys), keys) for number, keys in sorted(groups.items())
    ]


def add_hero(game: Game, draft: Draft) -> str:
    """At the level of the last to join."""
    levels = [game.cast[key].get("level", 1) for key in _side(game, PARTY)]
    return joined(
        game, _name(game, draft["like"]), {LIKE: draft["like"], "level": [1, *levels][-1]}
    )


def add_monster(game: Game, draft: Draft) -> str:
    """One more in a fight, which need not exist yet."""
    if file := draft["file"]:
        game = with_bestiary(game, file)
    template, fight = draft["like"], _fight(game, _number(draft["fight"]))
    for key in fight.keys:
        if names_in(game.templates.characters[key].get(LIKE)) == [template]:
            return changed(game, key, "count", game.cast[key].get("count", 1) + 1)
    table: dict[str, Any] = {LIKE: template}
    when = {"encounter": fight.number} if fight.number != 1 else {}
    if stats := when | ({"rest_before": fight.rest} if fight.rest else {}):
        table["stats"] = stats
    return joined(game, _name(game, template), table)


def remove_monster(game: Game, draft: Draft) -> str:
    """The rest before its fight stays, though only this monster spoke of it."""
    fight = _fight(game, value_at(game.character(draft["key"]), _FIGHT))
    game = game.rewritten(characters.remove_character(game, draft))
    return _with_rest(game, fight.number, fight.rest)


def fewer(game: Game, draft: Draft) -> str:
    is_last = game.character(draft["key"]).get("count", 1) <= 1
    return (remove_monster if is_last else characters.step)(game, draft)


def remove_fight(game: Game, draft: Draft) -> str:
    for key in _fight(game, _number(draft["fight"])).keys:
        game = game.rewritten(characters.remove_character(game, Draft(form={"key": key})))
    return game.text


def rest(game: Game, draft: Draft) -> str:
    return _with_rest(game, _number(draft["fight"]), _number(draft["value"]))


def _with_rest(game: Game, number: int, hours: int) -> str:
    if (fight := _fight(game, number)).rest == hours:
        return game.text
    for key in fight.keys:
        game = game.rewritten(changed(game, key, _REST, None))
        if value_at(game.cast[key], _REST) != hours:
            game = game.rewritten(changed(game, key, _REST, hours))
    return game.text


def _fight(game: Game, number: int) -> Fight:
    return next((one for one in fights(game) if one.number == number), Fight(number, 0, []))


def _rest_before(game: Game, keys: list[str]) -> int:
    """A kind with no members is not asked."""
    present = (game.cast[key] for key in keys if game.cast[key].get("count", 1))
    hours = max([0, *(value_at(one, _REST) for one in present)])
    return max(least for least in RESTS if least <= hours)


def _side(game: Game, side: str) -> list[str]:
    return [key for key, one in game.cast.items() if one.get("side") == side]


def _name(game: Game, template: str) -> str:
    if template not in game.templates.all:
        raise ForkloreError(f"{label(template)} is no longer among the game's creatures")
    return name_of(template, whole_template(template, game.templates.all))


def _number(typed: str) -> int:
    try:
        return int(typed)
    except ValueError:
        raise ForkloreError(f"'{typed[:30]}' is no whole number") from None
