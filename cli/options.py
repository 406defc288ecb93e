"""The arguments and options that commands share, and their readers."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

from typer import Argument, Option

from forklore import scenarios, sim
from forklore.events.errors import ForkloreError

if TYPE_CHECKING:
    from forklore.sim.analysis.batches.options import BatchKeywords

ScenarioName = Annotated[str, Argument(metavar="SCENARIO", help="A built-in name or a TOML file.")]
Db = Annotated[Path, Argument(metavar="DB", help="A campaign's file.")]
Source = Annotated[str, Argument(metavar="SCENARIO|DB", help="A scenario, or a campaign's file.")]

Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Override a setting by its dotted path. Repeatable."),
]
Branch = Annotated[str, Option(metavar="NAME", help="The branch.")]
_POINT = "137 (just after that event), day:12 (just before that day), mark:NAME or end."
At = Annotated[str, Option(metavar="POINT", help=_POINT)]
MaybeAt = Annotated[str | None, Option(metavar="POINT", help=_POINT)]
From = Annotated[str | None, Option("--from", metavar="POINT", help="The first event, or day:N.")]
To = Annotated[str | None, Option("--to", metavar="POINT", help="The last event, or day:N.")]
Seed = Annotated[int | None, Option(metavar="N", help="Where luck comes from.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")]
Json = Annotated[bool, Option("--json", help="Print only JSON.")]
Csv = Annotated[bool, Option("--csv", help="Print the table as CSV.")]
WithSecrets = Annotated[
    bool, Option("--with-secrets", help="Include secret rolls, whispers and hidden cards.")
]

Html = Annotated[Path | None, Option(metavar="FILE", help="Also write it as a web page.")]

Metric = Annotated[str | None, Option(metavar="NAME", help="The metric to look at.")]
Given = Annotated[
    str | None, Option(metavar="EXPR", help="Count only the runs at whose end this holds.")
]
By = Annotated[
    str | None, Option(metavar="EXPR", help="Group the runs by the value that this ends with.")
]


Command: TypeAlias = Callable[..., None]
Batch: TypeAlias = "BatchKeywords"
"""The parameter `batch` of a command that is marked `@plays_batches()`."""


def plays_batches(
    runs: str = "How many campaigns to play; by default 1,000, or more if quick.",
) -> Callable[[Command], Command]:
    """Gives a command the options that every batch takes, as one value. `runs` is that one's help."""
    count = partial(Option, metavar="N")
    cluster = Option(metavar="ADDRESS", help="Play the runs on a Dask scheduler.")
    engine = Option(
        metavar="auto|compiled|python", help="By default, it compiles the game if it can."
    )
    group = {
        "runs": (Annotated[int | None, count(help=runs)], None),
        "seed": (Seed, None),
        "workers": (
            Annotated[int | None, count(help="Processes to use; by default, all cores.")],
            None,
        ),
        "cluster": (Annotated[str | None, cluster], None),
        "engine": (Annotated[str, engine], "auto"),
    }
    return lambda command: with_group(
        command, group, lambda batch, **others: command(batch=batch, **others)
    )


def with_group(
    command: Command, group: Mapping[str, tuple[object, object]], run: Command
) -> Command:
    """A command with more options, each given by its type and default. Typer has no such groups.

    They take the place of its `batch`, or go last. `run` gets their values, and then the others.
    """

    @wraps(command)
    def grouped(**arguments: object) -> None:
        values = {name: arguments.pop(name) for name in group}
        run(values, **arguments)

    own = signature(command).parameters
    parameters = [one.replace(kind=Parameter.KEYWORD_ONLY) for one in own.values()]
    at = [*own, "batch"].index("batch")
    parameters[at : at + 1] = (
        Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=default)
        for name, (kind, default) in group.items()
    )
    grouped.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    grouped.__annotations__ = {one.name: one.annotation for one in parameters}
    return grouped


def settings(assignments: list[str] | None) -> dict[str, object]:
    """With the templates of the files that an `include` names, since a campaign reads no file."""
    if "include" not in (typed := typed_settings(assignments)):
        return typed
    from forklore.scenarios.includes import with_templates

    return with_templates(typed)


def typed_settings(assignments: list[str] | None) -> dict[str, object]:
    from forklore.sim.engine.config.assignments import parse_setting

    return dict(map(parse_setting, assignments or ()))


def scenario(name: str, assignments: list[str] | None = None) -> "sim.Scenario":
    if is_campaign(name):
        raise ForkloreError(f"{name} is a campaign's file, and this command needs a scenario")
    return scenarios.load(name, settings(assignments))


def source(
    name: str, assignments: list[str] | None = None
) -> "tuple[sim.Scenario | Path, dict[str, object]]":
    """A scenario with its settings applied, or a campaign's file with the settings still to apply."""
    if is_campaign(name):
        return Path(name), settings(assignments)
    return scenario(name, assignments), {}


def is_campaign(name: str) -> bool:
    from forklore.events.databases import is_sqlite

    return is_sqlite(Path(name)) or Path(name).suffix.lower() in (".db", ".sqlite", ".sqlite3")


def answers(assignments: list[str] | None) -> dict[int, object]:
    """`SEQ=VALUE` pairs."""
    found: dict[int, object] = {}
    for assignment in assignments or ():
        seq, _, value = (part.strip() for part in assignment.partition("="))
        seq = seq.removeprefix("#")
        if not (seq.isdecimal() and len(seq) < 19 and value):
            raise ForkloreError(
                f"'{assignment}' should be an event's number and an answer, as in 137=12"
            )
        if found.setdefault(int(seq), value) != value:
            raise ForkloreError(f"event {seq} is given two answers")
    return found


def again(*, set: Iterable[str] | None = None, branch: str = "main") -> list[str]:
    """These options written out, for a hint."""
    words = [word for assignment in set or () for word in ("--set", assignment)]
    return words if branch == "main" else [*words, "--branch", branch]
