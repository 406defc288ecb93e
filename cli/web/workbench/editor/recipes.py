"""Adding one of the manual's examples to a game. No value that the game has is changed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import tomlkit
from tomlkit.items import AoT, InlineTable

from forklore.cli.web.workbench.drafts import Draft, parsed
from forklore.cli.web.workbench.editor.manual import Example, examples
from forklore.cli.web.workbench.edits import with_value
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.forms.game import Game
from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.paths import value_at
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.inheritance.inherited_changes import INCLUDE
from forklore.sim.engine.loading.inheritance.templates import names_in

_Keys: TypeAlias = tuple[str, ...]
_Table: TypeAlias = dict[str, Any]

_SCRIPTS = ("setup", "schedule")


class Added(NamedTuple):
    """`said` tells what was left out, and what is left to do."""

    text: str
    said: str


def with_recipe(folder: Folder, draft: Draft, recipe: Example) -> Added:
    """Where there are no rules yet, it is the whole game."""
    if all(line.strip()[:1] in ("", "#") for line in draft.text.splitlines()):
        return Added(_joined(draft.text, *_blocks((), _whole(recipe))), "")
    try:
        parsed(draft.text)
        game = Game(folder, draft.name, draft.text).data
    except InvalidScenario:
        raise ForkloreError("Mend the problems in the rules first, and then add it.") from None
    new, said = _parts_of(recipe, game)
    text = draft.text
    for keys, value in _beyond(game, new, depth=None if _bases(recipe) else 2):
        if value_at(game, ".".join(keys)) is not None:
            said.append(f"Your own “{' '.join(keys[1:])}” is kept, in place of the recipe's.")
        else:
            text = _with(text, keys, value)
    if text == draft.text:
        raise ForkloreError(" ".join(["There is nothing in it to add.", *said]))
    return Added(text, " ".join(["It is added.", *said]))


def _parts_of(recipe: Example, game: _Table) -> tuple[_Table, list[str]]:
    """The game has its own day and its own end, so the recipe's scripts become actions to call."""
    own, name = dict(tomlkit.parse(recipe.text)), Path(recipe.file or "example").stem
    new, said = {key: one for key, one in own.items() if isinstance(one, Mapping)}, []
    for key in filter(own.__contains__, _SCRIPTS):
        action = (name if key == "schedule" else f"{name}_{key}").replace("-", "_")
        new = _merged(new, {"actions": {action: {"do": own[key]}}})
        said.append(f"To play it, write {action}() in your {key}.")
    for key in own:
        if key == INCLUDE:
            said.append("It builds on another example, so change its names to yours.")
        elif key not in (*new, *_SCRIPTS, "title"):
            said.append(f"Its “{key}” would change your whole game, and is left out.")
    if joining := [one for one in new.get(CAST, ()) if one not in game.get(CAST, ())]:
        said.append(f"It brings in {' and '.join(joining)}, as a character.")
    return new, said


def _beyond(
    game: _Table, new: Mapping[str, Any], depth: int | None, within: _Keys = ()
) -> Iterator[tuple[_Keys, Any]]:
    """What the game lacks, or has otherwise. At the `depth`, a table is one thing."""
    for key, value in new.items():
        keys, theirs = (*within, key), game.get(key)
        if isinstance(value, Mapping) and isinstance(theirs, dict) and len(keys) != depth:
            yield from _beyond(theirs, value, depth, keys)
        elif theirs is None or (value != theirs and value != {}):
            yield keys, value


def _with(text: str, keys: _Keys, value: Any) -> str:
    """A table goes at the end, unless what it belongs in is written in braces."""
    if isinstance(value, Mapping) and not (isinstance(value, InlineTable) and keys[2:]):
        with suppress(InvalidScenario):
            parsed(appended := _joined(text, *_blocks(keys, value)))
            return appended
    return with_value(text, ".".join(keys), parsed(f"value = {_written(value)}")["value"])


def _bases(recipe: Example) -> list[Example]:
    """The examples that it includes."""
    names = names_in(parsed(recipe.text).get(INCLUDE))
    return [one for one in examples().values() if one.page == recipe.page and one.file in names]


def _whole(recipe: Example) -> _Table:
    """With the examples that it includes written into it."""
    own, bases = dict(tomlkit.parse(recipe.text)), _bases(recipe)
    files = {one.file for one in bases}
    others = [one for one in names_in(own.pop(INCLUDE, None)) if one not in files]
    start: _Table = {INCLUDE: others} if others else {}
    return reduce(_merged, (*map(_whole, bases), own), start)


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> _Table:
    return dict(under) | {
        key: _merged(under[key], one)
        if isinstance(one, Mapping) and isinstance(under.get(key), Mapping)
        else one
        for key, one in over.items()
    }


def _blocks(keys: _Keys, table: Mapping[str, Any]) -> Iterator[str]:
    """Every table has a header, so that it means the same after whatever comes before it."""
    inner = {
        key: one
        for key, one in table.items()
        if isinstance(one, Mapping) and not (keys and isinstance(one, InlineTable))
    }
    lines = [_entry(key, one) for key, one in table.items() if key not in inner]
    if lines or not inner:
        header = [f"[{tomlkit.key(keys).as_string()}]"] if keys else []
        yield "\n".join([*header, *lines])
    for key, one in inner.items():
        yield from _blocks((*keys, key), one)


def _entry(key: str, value: Any) -> str:
    return f"{tomlkit.key(key).as_string()} = {_written(value)}"


def _written(value: Any) -> str:
    """As the recipe has it, but with braces in place of headers."""
    if isinstance(value, AoT):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_entry(*one) for one in value.items())} }}"
    return str(tomlkit.item(value).as_string())


def _joined(text: str, *blocks: str) -> str:
    return "\n\n".join(filter(None, (text.rstrip(), *blocks))) + "\n"
