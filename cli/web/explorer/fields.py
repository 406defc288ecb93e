"""The fields of a form: for an action's arguments, and for someone new."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from forklore import scenarios
from forklore.cli.importers.sheets.typed_text import words_in
from forklore.cli.summaries import questions
from forklore.cli.summaries.words import Words, capital, label
from forklore.cli.terminal import output
from forklore.cli.web.explorer.settings import YES_OR_NO, Sections, is_simple, sections
from forklore.cli.web.shared.world import debts
from forklore.scenarios.describe import ActionHelp, Argument
from forklore.sim import Scenario
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.words import name_in
from forklore.sim.engine.chance.requests import split
from forklore.sim.engine.core.actions import home_of
from forklore.sim.engine.core.world import CAST
from forklore.sim.systems.blocks.characters import characters

PLUMBING = (
    *("do", "repeat", "choose", "test", "stop-fight"),
    *("imported-roll", "import-options", "rolled-openly"),
)
_HEADINGS = {"basics": "At the table", "actions": "This game's own"}
_NEW_THINGS = {"add-character": CAST, "add-counter": "counters", "add-tracker": "trackers"}
_ASKED_FIRST = ("sides", "start", "every", "per", "min", "max")
_HELP = {
    "add-character": "Someone new joins.",
    "add-counter": "Keep a new number, for the campaign or for each character.",
    "add-tracker": "A new plan begins.",
    "mark": "Name this moment, such as the end of a game night.",
    "set": "Change a setting from here on.",
}
_TARGET = re.compile(r"\btarget\b(?! *=[^=])")
_LABELS = {"actor": "Who", "target": "To whom", "face": "Amount", "expression": "Dice"}


class Field(NamedTuple):
    """`options` are in words, by value. One may start out `chosen`. A `minor` field is folded away."""

    name: str
    label: str
    help: str = ""
    options: Mapping[str, str] | None = None
    required: bool = False
    default: str = ""
    chosen: str = ""
    minor: bool = False
    is_long: bool = False


def title(action: str, view: Cursor) -> str:
    key = action.rpartition(".")[2]
    name = capital(name_in("actions", key, view)) or label(key)
    return "Change a setting" if action == "set" else name.replace(" iou", " IOU")


class ActionForms:
    """For the campaign as it stands at one point."""

    def __init__(self, view: Cursor) -> None:
        self._view = view
        self._scenario = Scenario("", view.rules)
        described = scenarios.describe(self._scenario)
        self._settings = described.settings
        self._values = {one.name: output.brief(one.value) for one in self._settings}
        self.actions = {action.name: action for action in described.actions}

    def menu(self, chosen: str) -> dict[str, dict[str, str]]:
        """Actions by system, less those that only hold others together or set a game up."""
        rules = self._view.rules
        setup = (entry.get("action") for one in rules.systems for entry in one.setup.run(rules))
        hidden = {*PLUMBING, *setup} - {chosen}
        groups: dict[str, dict[str, str]] = {heading: {} for heading in _HEADINGS.values()}
        for name in sorted(self.actions.keys() - hidden):
            owner, _, short = name.rpartition(".")
            system = owner or rules.names.actions[short][0][0]
            heading = _HEADINGS.get(system) if name != "add-character" else None
            heading = heading or label(_NEW_THINGS.get(name, system))
            groups.setdefault(heading, {})[name] = title(name, self._view)
        return {heading: group for heading, group in groups.items() if group}

    def help(self, action: ActionHelp) -> str:
        return _HELP.get(action.name) or self._meaning(action.help)

    def fields(self, action: ActionHelp) -> list[Field]:
        if table := _NEW_THINGS.get(action.name):
            return list(self._new(table))
        if action.takes_any:
            more = Field("more", "Its arguments", "KEY=VALUE pairs", required=True)
            return [] if action.name == "set" else [more]
        fields = [
            self._argument(one) for one in action.arguments if one.required or one.name != "do"
        ]
        if self._people() and all(one.name != "actor" for one in action.arguments):
            is_own = self._view.rules.names.actions.get(action.name, [("",)])[0][0] == "actions"
            fields.insert(0, Field("arg.actor", "Who", options=self._people(), minor=not is_own))
        if self._reads_target(action) and all(one.name != "target" for one in action.arguments):
            fields.insert(1, Field("arg.target", _LABELS["target"], options=self._people()))
        return fields

    def settings(self) -> Sections:
        return sections(self._settings, Words(self._view), self._meaning, self._choices)

    def _reads_target(self, action: ActionHelp) -> bool:
        """A scenario's own action has a target at hand without declaring one."""
        key = action.name.rpartition(".")[2]
        written = (*self._view.rules.scripts.items(), *self._view.rules.formulas.items())
        return any(
            (home := home_of(place)) and home.key == key and _TARGET.search(str(one.data))
            for place, one in written
        )

    def _argument(self, one: Argument) -> Field:
        options: Mapping[str, str] | None = self._choices(one.options) or None
        if one.kind == "character":
            options = self._people()
        elif one.name == "iou":
            options = {str(debt.number): str(debt) for debt in debts(self._view)}
        default = output.cell_text(one.default)
        return Field(
            name=f"arg.{one.name}",
            label=_LABELS.get(one.name) or ("IOU" if one.name == "iou" else label(one.name)),
            help=self._meaning(one.help),
            options=options,
            required=one.required,
            default=options.get(default, default) if options else default,
            minor=one.name == "purpose",
            is_long=one.name == "text",
        )

    def _meaning(self, help: str) -> str:
        """Where it points to a setting, as for a default, it says what that is now."""

        def now(path: re.Match[str]) -> str:
            return self._values.get(path[0]) or path[0]

        return re.sub(r"\w+(\.\w+)+", now, help.replace("`", ""))

    def _people(self) -> dict[str, str]:
        cast = characters.state(self._view)
        names = questions.named(
            sorted(cast, key=lambda key: cast[key].status != "standing"), self._view
        )
        return {
            key: name if cast[key].status == "standing" else f"{name} ({cast[key].status})"
            for key, name in names.items()
        }

    def _choices(self, choices: Sequence[str]) -> dict[str, str]:
        return {
            key: YES_OR_NO.get(key, name)
            for key, name in questions.named(choices, self._view).items()
        }

    def _new(self, table: str) -> Iterator[Field]:
        """It may have whatever one of its like has."""
        like = [one for one in self._settings if one.name.startswith(f"{table}.")]
        if not like:
            blank = scenarios.describe(self._scenario.changed({f"{table}.new": {}}))
            like = [one for one in blank.settings if one.name.startswith(f"{table}.")]
        yield Field("arg.name", "Name", required=True)
        if table == CAST:
            sides = {one.side: label(one.side) for one in characters.settings(self._view).values()}
            sides = sides or {"players": "Players"}
            yield Field("arg.side", "Side", options=sides, required=True, chosen=next(iter(sides)))
            yield Field("new.side", "Or a new side", minor=True)
        for key, one in {one.name.split(".", 2)[2]: one for one in like}.items():
            if key not in ("name", "side", "count") and is_simple(one):
                is_stat = key.startswith("stats.")
                lists = (other.value for other in like if other.name.endswith(f".{key}"))
                held = {str(item) for held in lists if one.kind == "list" for item in held or ()}
                examples = f"; others have {', '.join(sorted(held))}" if held else ""
                yield Field(
                    name=f"{'list' if one.kind == 'list' else 'arg'}.{key}",
                    label=label(key.removeprefix("stats.")),
                    help="" if is_stat else self._meaning(one.help) + examples,
                    options=self._choices(one.choices) or None,
                    default="0" if is_stat else output.cell_text(one.default),
                    minor=not (is_stat or one.kind == "list" or key in _ASKED_FIRST),
                )
        example = "stats.luck=2" if table == CAST else "id=short_name"
        yield Field("more", "Anything else", f"such as {example}", minor=True)


def arguments_in(form: Mapping[str, str]) -> list[str]:
    """What a form says, as `KEY=VALUE` words. A `new.` field overrides the list beside it."""
    given: dict[str, str] = {}
    for prefix in ("arg.", "new.", "list."):
        for field, text in form.items():
            if field.startswith(prefix) and text.strip():
                value = output.toml_value(split(text)) if prefix == "list." else text
                given[field.removeprefix(prefix)] = value.replace("\r\n", "\n")
    if "setting" in form:
        given[form["setting"]] = form.get("value", "")
    return [*(f"{key}={text}" for key, text in given.items()), *words_in(form.get("more", ""))]
