"""A creature's template, as the TOML that a game master would write."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from tomlkit import key as toml_key
from tomlkit import string

from forklore.scenarios.stat_blocks.block import ABILITIES
from forklore.scenarios.stat_blocks.creature import Creature, Stat
from forklore.scenarios.stat_blocks.writing.turns import Turns, word_for

PREFACE = """\
# Templates made from stat blocks by `forklore bestiary`. They are yours to edit. To fight them, write
#
#     include = ["5e", {file}]
#     characters.foe = {{ like = {key}, count = 2 }}
#
# Abilities are modifiers. Of the options that are open, the one with the highest `by` is taken.
# What `not_played` lists is left out of fights. Delete a line of it once you have written that in.
"""

_WIDEST = 200
_LIKE_A_SCORE = 10
"""`creature` may take so large a modifier for a score that was typed in its place."""


def template(key: str, creature: Creature, warnings: list[str]) -> str:
    return "\n".join(_lines(f"templates.{toml_key(key).as_string()}", creature, warnings)) + "\n"


def value(of: Stat) -> str:
    if isinstance(of, list):
        return f"[{', '.join(map(value, of))}]"
    if isinstance(of, int):
        return str(of)
    return _quoted(of)


@lru_cache(maxsize=1000)
def _quoted(text: str) -> str:
    return string(text, literal='"' in text and "'" not in text).as_string()


def _lines(table: str, creature: Creature, warnings: list[str]) -> Iterator[str]:
    turns = Turns(creature)
    yield f"[{table}]"
    yield from (f"# {warning}" for warning in warnings)
    if creature.no_bearing:
        yield f"# No bearing on a fight: {', '.join(filter(None, creature.no_bearing))}"
    yield f"name = {value(creature.name)}"
    yield f"like = {value(['creature', *creature.like] if creature.like else 'creature')}"
    stats = _inline(creature.stats)
    if len(stats) <= _WIDEST:
        yield f"stats = {stats}"
    for name in ABILITIES:
        if isinstance(modifier := creature.stats.get(name), int) and modifier >= _LIKE_A_SCORE:
            yield f"expects.{name}.max = {modifier}"
    if creature.not_played:
        yield from ("not_played = [", *(f"  {value(one)}," for one in creature.not_played), "]")
    for name, lines in turns.actions.items():
        yield from [f"actions.{name}.while_down = true"] * (name in turns.while_down)
        script = value(lines[0]) if len(lines) == 1 else "\n".join(['"""', *lines, '"""'])
        yield f"actions.{name}.do = {script}"
    names = {*creature.like}
    for name, rule in turns.rules:
        names.add(word := word_for(re.sub(r"\(.*", "", name), names))
        yield f"rules.{word} = {_inline(rule)}"
    if len(stats) > _WIDEST:
        yield f"\n[{table}.stats]"
        yield from (f"{name} = {value(stat)}" for name, stat in creature.stats.items())


def _inline(table: Mapping[str, Stat]) -> str:
    return "{ " + ", ".join(f"{name} = {value(one)}" for name, one in table.items()) + " }"
