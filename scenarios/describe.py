"""`forklore new` and `forklore scenarios`: copying a scenario to edit, and describing one."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from os import PathLike
from os.path import relpath
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args

import tomlkit
from attrs import field as attribute
from attrs import frozen

from forklore.events.atomic_write import write_whole
from forklore.events.errors import ForkloreError
from forklore.scenarios.files import load
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.sources import built_in, locate, parse
from forklore.scenarios.tables import table_path
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.kinds import REQUIRED, About, Field, choices_of, is_subtype, unwrap
from forklore.sim.engine.config.paths import NUMBERS
from forklore.sim.engine.config.problems import join
from forklore.sim.engine.config.settings import OneOf
from forklore.sim.engine.core.actions import CHARACTER, Action, taken
from forklore.sim.engine.core.facts import CARD, DICE, as_number
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.kit import Formula, Script, SettingFormula
from forklore.sim.engine.loading.inheritance.inherited_changes import INCLUDE
from forklore.sim.engine.loading.inheritance.templates import names_in
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.engine.loading.top_level import Changes
from forklore.sim.systems.blocks.basics import Text
from forklore.sim.systems.blocks.rules.conditions.metrics import HOLDS
from forklore.sim.systems.blocks.rules.conditions.state import conditions_in
from forklore.sim.systems.blocks.tables.settings import Entries

_KINDS = {int: "number", Fraction: "number", str: "text", Text: "text"}

_SETTING_KINDS: list[tuple[type | tuple[type, ...], str]] = [
    (bool, "yes or no"),
    (int, "whole number"),
    (Fraction, "number"),
    (Formula, "expression"),
    (Script, "script"),
    ((tuple, Entries), "list"),
    ((dict, Changes), "table"),
]

_PREFACE = """\
# A Forklore scenario. Edit it in any text editor; whatever follows a # is a comment.
#
#     forklore scenarios {file}    explains every setting, action and metric
#     forklore validate {file}     lists anything that is wrong
#     forklore simulate {file}     plays it many times
#
"""


@frozen(kw_only=True)
class Setting:
    """A `starting` value cannot be changed on a fork.

    `kind` is "whole number", "number", "yes or no", "choice", "text", "expression", "script",
    "list" or "table". A number lies from `min` to `max`, and a choice is one of the `choices`.
    One that can be a system's formula `reads` these names of its own, each with its meaning.
    """

    name: str
    value: Any
    default: Any
    help: str
    starting: bool
    kind: str
    min: float | None
    max: float | None
    choices: tuple[str, ...]
    reads: dict[str, str] = attribute(factory=dict, hash=False)


@frozen(kw_only=True)
class Argument:
    """`kind` is "number", "character", "text" or "value", which is anything else in TOML."""

    name: str
    kind: str
    required: bool
    default: Any
    options: tuple[str, ...]
    help: str


@frozen(kw_only=True)
class ActionHelp:
    name: str
    help: str
    arguments: tuple[Argument, ...]
    takes_any: bool


@frozen(kw_only=True)
class Description:
    """`metrics` and `names` give each one's meaning. `names` are what else expressions can read."""

    name: str
    title: str
    settings: tuple[Setting, ...]
    actions: tuple[ActionHelp, ...]
    metrics: dict[str, str]
    names: dict[str, str]
    _rules: Rulebook = attribute(repr=False, eq=False, metadata={"json": False})

    @property
    def engine(self) -> Literal["compiled", "python"]:
        """The one that plays its batches."""
        return "python" if self.why_not_compiled else "compiled"

    @property
    def why_not_compiled(self) -> str | None:
        """It compiles the scenario to find out."""
        from forklore.sim.analysis.batches.engines import why_not_compiled

        return why_not_compiled(self._rules.start)


def new(
    file: str | PathLike[str], *, template: str | PathLike[str] = "tracker", overwrite: bool = False
) -> None:
    """Write a commented copy of a scenario."""
    path, source = Path(file), locate(template)
    load(template)
    if path.exists() and not overwrite:
        raise ForkloreError(
            f"{path} already exists", hint="choose another name, or pass --overwrite"
        )
    text = with_files_of(read_text(source), parse(source), source.parent, path.parent)
    if not text.startswith(_PREFACE.partition(".")[0]):
        text = _PREFACE.format(file=" ".join(path.name.split())) + text
    write_whole(path, text)


def with_files_of(text: str, data: Mapping[str, Any], source: Path, target: Path) -> str:
    """A copy in another folder must still find the files that the template includes, and its tables'."""
    tables = (data.get("tables") or {}).items()
    files = {key: table["file"] for key, table in tables if table and "file" in table}
    included = names_in(data.get(INCLUDE))
    has_paths = not all(map(built_in, included))
    if not (files or has_paths) or source.resolve() == target.resolve():
        return text
    document: Any = tomlkit.parse(text)

    def from_there(file: str) -> str:
        """It stays relative, so that it names no folder of this machine, and works on another."""
        if table_path(Path(), file).is_absolute():
            return file
        try:
            found = relpath(table_path(source, file).resolve(), target.resolve())
        except ValueError:
            raise ForkloreError(
                f"a copy on another drive could not find {file}; write it on the same one"
            ) from None
        return Path(found).as_posix()

    for key, file in files.items():
        document["tables"][key]["file"] = from_there(file)
    if has_paths:
        document[INCLUDE] = [one if built_in(one) else from_there(one) for one in included]
    return tomlkit.dumps(document)


def describe(scenario: Scenario) -> Description:
    """A scenario's settings, actions and metrics, each with its meaning."""
    rules = rules_of(scenario)
    blank = set(_unwritten_stats(rules))
    settings = tuple(_setting(*one, rules) for one in rules.each_setting() if one[0] not in blank)
    names = {gauge.name: gauge.help for gauge in rules.names.gauges.values() if not gauge.metric}
    names |= {f"actor.{trait.name}": trait.help for trait in rules.names.traits.values()}
    names |= {f"actor.{key}": one.about or HOLDS for key, one in conditions_in(rules).items()}
    names |= {f"{NUMBERS}.{key}": one.about.help for key, one in rules.top_level.numbers.items()}
    return Description(
        name=scenario.name,
        title=scenario.title,
        settings=settings,
        actions=tuple(_actions(rules)),
        metrics={name: gauge.help for name, gauge in rules.metrics.gauges.items()},
        names=names,
        rules=rules,
    )


def _unwritten_stats(rules: Rulebook) -> Iterator[str]:
    """One character is lent those that only conditions or unused templates have, for rules to read."""
    for kind, written in rules.templates.whole(CAST).items():
        for name in (*rules.stat_additions, *rules.templates.blank_stats):
            if name not in (written.get("stats") or ()):
                yield join(CAST, kind, "stats", name)


def _setting(path: str, value: Any, field: Field, rules: Rulebook) -> Setting:
    (kind, marks), about = unwrap(field.kind), field.about
    limits = next((mark for mark in marks if isinstance(mark, About)), about)
    choices, reads = _choices(field, rules), {}
    for one in get_args(kind) if isinstance(kind, UnionType) else [kind]:
        if is_subtype(one, SettingFormula):
            reads, kind = one.reads, int if type(value) is int else one
    words = (word for bases, word in _SETTING_KINDS if is_subtype(kind, bases))
    return Setting(
        name=path,
        value=stored(value),
        default=stored(about.default),
        help=about.help,
        starting=about.starting,
        kind=next(words, "choice" if choices else "text"),
        min=as_number(limits.min),
        max=as_number(limits.max),
        choices=choices,
        reads={name: given.help for name, given in reads.items()},
    )


def _choices(field: Field, rules: Rulebook) -> tuple[str, ...]:
    kind, marks = unwrap(field.kind)
    named = [name for mark in marks if isinstance(mark, OneOf) for name in mark.names(rules)]
    return tuple(map(str, named or choices_of(kind) or ("true", "false") * (kind is bool)))


def _actions(rules: Rulebook) -> Iterator[ActionHelp]:
    for name, owners in rules.names.actions.items():
        for system, action in owners:
            yield ActionHelp(
                name=name if len(owners) == 1 else f"{system}.{name}",
                help=action.help,
                arguments=tuple(_arguments(action, rules)),
                takes_any=action.takes_any,
            )


def _arguments(action: Action, rules: Rulebook) -> Iterator[Argument]:
    for name, field in action.parameters.items():
        (kind, marks), default = unwrap(field.kind), field.default
        word = "character" if CHARACTER in marks else _KINDS.get(kind, "value")
        if (own := taken(field)) and own.kind in (CARD, DICE):
            word = own.kind
        yield Argument(
            name=name,
            kind=word,
            required=default is REQUIRED,
            default=None if default is REQUIRED else stored(default),
            options=_choices(field, rules),
            help=field.about.help,
        )
