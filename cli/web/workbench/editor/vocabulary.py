"""The words that the editor completes and explains: the language's, and one scenario's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import TypeAlias

from forklore.cli.web.workbench.editor import manual
from forklore.scenarios import Description
from forklore.scenarios.describe import ActionHelp, Setting
from forklore.sim.engine.language.parse.parser import KEYWORDS

Word: TypeAlias = dict[str, object]

_SCRIPTS = "reference/scripts.md"
_OPERATORS = ("and", "or", "not")
_ACTOR = "actor."
_NUMBERS = ("number", "whole number")
_NOT_READ = ("balance.", "characters.", "templates.")
_OF_A_COUNTER = {"start": "it starts at", "min": "at least", "max": "at most"}
_MOST_TOLD = 6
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
    """`members` are what may follow any character's dot."""
    settings = described.settings
    names = described.names | dict(_groups(described))
    metrics = dict(described.metrics)
    for name, more in _particulars(settings):
        for meanings in (names, metrics):
            if name in meanings:
                meanings[name] += f"; {more}"
    members = {name.removeprefix(_ACTOR): names[name] for name in names if name.startswith(_ACTOR)}
    numbers = {
        one.name: _meaning(one)
        for one in settings
        if one.kind in _NUMBERS and one.name not in names and not one.name.startswith(_NOT_READ)
    }
    return {
        "names": [*_words(metrics, "metric"), *_words(names, "name"), *_words(numbers, "setting")],
        "members": list(_words(members | _OF_A_CHARACTER, "name")),
        "actions": [_action(one) for one in described.actions if one.name not in KEYWORDS],
        "settings": [_setting(one) for one in settings],
    }


def _groups(described: Description) -> Iterator[tuple[str, str]]:
    for one in described.settings:
        if found := re.match(r"characters\.[^.]+", one.name):
            yield found[0], "one of the characters"
    for name in described.names:
        if found := re.fullmatch(r"(sides\.[^.]+)\.size", name):
            yield found[1], "those who are standing on this side"


def _particulars(settings: Sequence[Setting]) -> Iterator[tuple[str, str]]:
    """What this game makes of each stat, counter and number."""
    told: defaultdict[str, list[str]] = defaultdict(list)
    for one in settings:
        match one.name.split("."):
            case _ if one.value is None:
                pass
            case ["characters", who, "stats", stat]:
                told[_ACTOR + stat].append(f"{who} has {one.value}")
            case ["counters", counter, key] if key in _OF_A_COUNTER:
                for name in (f"counters.{counter}", _ACTOR + counter):
                    told[name].append(f"{_OF_A_COUNTER[key]} {one.value}")
            case ["numbers", _]:
                told[one.name].append(f"it is {one.value}")
    for name, facts in told.items():
        yield name, ", ".join(facts[:_MOST_TOLD]) + "…" * (len(facts) > _MOST_TOLD)


def _meaning(setting: Setting) -> str:
    has_default = setting.kind in _NUMBERS and setting.default is not None
    return f"{setting.help} (by default {setting.default})" if has_default else setting.help


def _setting(setting: Setting) -> Word:
    more = {"options": setting.choices, "reads": list(_words(setting.reads, "name"))}
    own = {key: one for key, one in more.items() if one}
    return _word(setting.name, setting.kind, _meaning(setting)) | own


def _tables() -> Iterator[Word]:
    for heading in ("Rule systems", "Top-level keys"):
        for written, means, *_ in manual.rows("reference/scenarios.md", heading):
            for name in re.findall(r"`\[(\w+)", written.content):
                yield _word(name, "table", manual.plain(means))
    yield _word("numbers", "table", "numbers and dice of your own, by name")
    yield _word("templates", "table", "what characters can be like")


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
