"""The words that the editor completes and explains: the language's, and one scenario's."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain
from typing import TypeAlias

from forklore.cli.web.workbench.editor import manual
from forklore.scenarios import Description
from forklore.scenarios.describe import ActionHelp
from forklore.sim.engine.language.parse.parser import KEYWORDS

Word: TypeAlias = dict[str, object]

_SCRIPTS = "reference/scripts.md"
_OPERATORS = ("and", "or", "not")
_ACTOR = "actor."
_UNLISTED = {
    "in": "NAME in LIST: each of a list's members in turn",
    "by": "by N: the highest N comes first",
    "and": "A and B: both hold",
    "or": "A or B: at least one holds",
    "not": "not A: it does not hold",
    "floor": "floor(N): rounded down; division is exact inside it",
    "ceil": "ceil(N): rounded up; division is exact inside it",
    "round": "round(N): to the nearest, and halves up; division is exact inside it",
    "abs": "abs(N): without its sign",
    "every": "every(days = 7): holds on days 7, 14, 21…",
    "actor": "the character who is doing this action",
    "target": "the character to whom it is done",
    "everyone": "all the characters who are standing, in the file's order",
}
_OF_A_CHARACTER = {
    "allies": "those standing on their side, themselves included",
    "enemies": "those standing on other sides",
    "side": "the side that they are on",
    "kind": "the kind that they are of",
    "hand": "the cards that they hold",
}


@cache
def of_language() -> dict[str, list[Word]]:
    """Each means what the reference's tables say of it."""
    meanings: dict[str, str] = {}
    rows = chain(manual.rows(_SCRIPTS, "Statements"), manual.rows(_SCRIPTS, "Selections"))
    for written, does in rows:
        for code in re.finditer(r"`(([a-z]*)[^`]*)`", written.content):
            if code[2]:
                meanings.setdefault(code[2], f"{code[1].rstrip(':')}: {manual.plain(does)}")
    meanings |= _UNLISTED
    language = [
        _word(name, "keyword" if name in (*KEYWORDS, *_OPERATORS) else "built in", help)
        for name, help in meanings.items()
    ]
    return {"language": language, "tables": list(_tables())}


def of_scenario(described: Description) -> dict[str, list[Word]]:
    members = {
        name.removeprefix(_ACTOR): help
        for name, help in described.names.items()
        if name.startswith(_ACTOR)
    }
    numbers = {
        one.name: one.help for one in described.settings if one.kind in ("number", "whole number")
    }
    people = {
        ".".join(one.name.split(".")[:2]): "one of the characters"
        for one in described.settings
        if one.name.startswith("characters.")
    }
    sides = {
        name.removesuffix(".size"): "those who are standing on this side"
        for name in described.names
        if re.fullmatch(r"sides\.[^.]+\.size", name)
    }
    read = described.metrics | described.names
    return {
        "names": [
            *_words(described.metrics, "metric"),
            *_words(described.names | people | sides, "name"),
            *_words({name: help for name, help in numbers.items() if name not in read}, "setting"),
        ],
        "members": list(_words(members | _OF_A_CHARACTER, "name")),
        "actions": [_action(one) for one in described.actions if one.name not in KEYWORDS],
        "settings": [
            _word(one.name, one.kind, one.help)
            | {"options": one.choices, "reads": list(_words(one.reads, "name"))}
            for one in described.settings
        ],
    }


def _tables() -> Iterator[Word]:
    for heading in ("Rule systems", "Top-level keys"):
        for written, means, *_ in manual.rows("reference/scenarios.md", heading):
            for name in re.findall(r"`\[(\w+)", written.content):
                yield _word(name, "table", manual.plain(means))


def _action(action: ActionHelp) -> Word:
    takes = ", ".join(one.name for one in action.arguments)
    help = f"{action.help} It takes {takes}." if takes else action.help
    arguments = {one.name: one.help or f"a {one.kind}" for one in action.arguments}
    return _word(
        _in_script(action.name), "action", help.strip() or "one of this game's actions"
    ) | {"arguments": list(_words(arguments, "argument"))}


def _words(meanings: Mapping[str, str], kind: str) -> Iterator[Word]:
    return (_word(_in_script(name), kind, help) for name, help in meanings.items())


def _word(name: str, kind: str, help: str) -> Word:
    return {"name": name, "kind": kind, "help": help.replace("`", "")}


def _in_script(name: str) -> str:
    return name.replace("-", "_")
