"""The settings that can change in the middle of a campaign, by their meanings and in groups."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from forklore.cli.summaries.words import Words, capital, plain
from forklore.cli.terminal import output
from forklore.scenarios.describe import Setting
from forklore.sim.engine.core.world import CAST

YES_OR_NO = {"true": "yes", "false": "no"}

_CAMPAIGN, _SYSTEMS, _WORDING = "The campaign", "Rules of the game", "Names and measures"
_SECTIONS = {
    CAST: "Characters",
    "sides": "Characters",
    "trackers": "Plans",
    "counters": "Counters",
    "conditions": "Conditions",
    "actions": "Actions",
    "tables": "Tables and decks",
    "decks": "Tables and decks",
    "metrics": _WORDING,
}
_ORDER = dict.fromkeys([_CAMPAIGN, _SYSTEMS, *_SECTIONS.values()])
_ONLY_WORDS = ("title", "name", "about", "text", "quiet")
_AUTHORS_OWN = ("stats ", "takes ")
_KINDS = {"expression": "a number or an expression", "list": 'a list, as in ["a", "b"]', "text": ""}


class SettingField(NamedTuple):
    """`short` is its name in a word or two, unless that is all the `meaning` that it has."""

    path: str
    meaning: str
    short: str
    now: str
    allowed: str
    choices: Mapping[str, str]


Sections: TypeAlias = dict[str, dict[str, list[SettingField]]]
"""By the kind of thing that they belong to, and then by which one."""


def sections(
    settings: Iterable[Setting],
    words: Words,
    meaning: Callable[[str], str],
    choices: Callable[[Sequence[str]], Mapping[str, str]],
) -> Sections:
    """Balance bands are no part of play, and scripts want an editor."""
    found: Sections = {heading: {} for heading in _ORDER}
    for one in settings:
        table, _, rest = one.name.partition(".")
        if not is_simple(one) or one.starting or table == "balance":
            continue
        owner, short = owner_and_part(one.name, words)
        is_own = words.place(one.name)[1].startswith(_AUTHORS_OWN) or table == "metrics"
        heading = _SECTIONS.get(table, _SYSTEMS if rest else _CAMPAIGN)
        if not is_own and one.name.rpartition(".")[2] in _ONLY_WORDS:
            heading = _WORDING
        means = "" if is_own else meaning(one.help)
        field = SettingField(
            path=one.name,
            meaning=capital(means or short),
            short=short if means else "",
            now=output.brief(one.value) or "not set",
            allowed=_allowed(one),
            choices=choices(one.choices),
        )
        found[heading].setdefault(owner, []).append(field)
    return {heading: owners for heading, owners in found.items() if owners}


def owner_and_part(path: str, words: Words) -> tuple[str, str]:
    """A stat or an argument goes by its own name alone."""
    owner, part = words.place(path)
    if part.startswith(_AUTHORS_OWN):
        part = part.partition(" ")[2]
    return (owner, part) if part else (_CAMPAIGN, owner.lower())


def is_simple(one: Setting) -> bool:
    """Whether one line of a form can hold it."""
    if one.kind != "list":
        return one.kind not in ("script", "table") and not isinstance(one.value, list | dict)
    has_entries = one.name.startswith(("actions.", "tables."))
    return not has_entries and all(isinstance(item, str | int) for item in one.value or ())


def _allowed(one: Setting) -> str:
    if one.choices:
        return "one of " + ", ".join(YES_OR_NO.get(key, plain(key)) for key in one.choices)
    ends = [(word, end) for word, end in (("from", one.min), ("up to", one.max)) if end is not None]
    return " ".join(
        [_KINDS.get(one.kind, f"a {one.kind}"), *(f"{word} {end:,}" for word, end in ends)]
    )
