"""The form that switches a game's rules on and off: its own, and those that its systems offer."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from forklore.cli.summaries.words import Words, label, plain, sentence
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.edits import with_value, without_override
from forklore.cli.web.workbench.forms.game import Game
from forklore.scenarios import Description
from forklore.sim.engine.config.paths import value_at
from forklore.sim.engine.config.problems import join

_ENABLED = "enabled"
_NO_RULES = ("balance", "counters", "actions")
"""Their yes-or-no settings are about checks and stories."""

_TRIGGERS = {"before": "before", "instead": "in place of", "after": "after", "on": "on"}


class Switch(NamedTuple):
    """`owner` is whose it is. It `is_minor` if it only makes an included condition work."""

    place: str
    owner: str
    name: str
    help: str
    is_on: bool
    is_minor: bool


def switches(game: Game, described: Description, words: Words) -> Iterator[Switch]:
    values = {one.name: one.value for one in described.settings}
    actions = {one.name: one.help for one in described.actions}
    for one in described.settings:
        table, *_, key = one.name.split(".") if "." in one.name else ("", one.name)
        if not isinstance(one.value, bool) or table in _NO_RULES or ".actions." in one.name:
            continue
        if key != _ENABLED or "rules" not in one.name.split("."):
            owner, name = words.place(one.name)
            yield Switch(one.name, owner, label(name), sentence(one.help), one.value, False)
            continue
        rule = one.name.rpartition(".")[0]
        *holder, _, name = rule.split(".")
        is_minor = table == "conditions" and game.inherits(rule)
        owner = words.thing(*holder) if len(holder) == 2 else "The game"
        yield Switch(
            one.name, owner, label(name), _help(game, rule, values, actions), one.value, is_minor
        )


def switch(game: Game, draft: Draft) -> str:
    """A rule that is switched on again leaves no trace, unless it is off where it comes from."""
    place, is_on = draft["place"], draft["value"] == "true"
    if is_on and place.endswith(f".{_ENABLED}"):
        bare = game.rewritten(without_override(game.text, place))
        if value_at(bare.data, bare.templates.home(place)) is not False:
            return bare.text
    return with_value(game.text, place, is_on)


def _help(game: Game, rule: str, values: dict[str, Any], actions: dict[str, str]) -> str:
    when = (
        f"It plays {words} “{plain(what)}”. {sentence(actions[what]) if actions.get(what) else ''}"
        for key, words in _TRIGGERS.items()
        if (what := values.get(join(rule, key)))
    )
    return values.get(join(rule, "about")) or game.comment_on(rule) or next(when, "")
