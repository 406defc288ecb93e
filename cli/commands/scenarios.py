"""The `scenarios` command."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from forklore import scenarios as api
from forklore.cli import options
from forklore.cli.terminal import output

if TYPE_CHECKING:
    from forklore.scenarios.describe import ActionHelp, Description, Setting

_SETTING_HEADERS = ("setting", "value", "default", "meaning")


def scenarios(
    scenario: Annotated[
        str | None,
        Argument(metavar="[SCENARIO|DB]", help="A scenario, or a campaign's file, to explain."),
    ] = None,
    set: options.Settings = None,
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """List the built-in scenarios, or explain one.

    For one, it lists every setting with its default, and the actions and metrics.
    """
    if scenario:
        from forklore.sim.campaign.read.show import scenario_of

        source, settings = options.source(scenario, set)
        found = scenario_of(source).changed(settings) if isinstance(source, Path) else source
        described = api.describe(found)
        if json:
            engine = {"engine": described.engine, "why_not_compiled": described.why_not_compiled}
            output.json(output.plain(described) | engine)
        elif csv:
            output.table(_SETTING_HEADERS, map(_setting, described.settings), as_csv=True)
        else:
            _explain(described)
    elif json:
        output.json([{"name": name, "title": title} for name, title in api.built_ins().items()])
    else:
        output.table(("name", "title"), api.built_ins().items(), csv)
        if not csv:
            from forklore.scenarios.sources import only_to_include

            for name, title in only_to_include().items():
                output.say(f'For including only: {title}, with include = ["{name}"].')
            output.hint("A game of your own", "new", "my-game.toml", "--template", "starter")


def _explain(described: "Description") -> None:
    # A scenario's own actions have many keys, and most of them go unused.
    settings = (
        one
        for one in described.settings
        if one.value != one.default or not one.name.startswith("actions.")
    )
    output.heading(described.title)
    if reason := described.why_not_compiled:
        output.say(f"Batches are played by the Python engine, since {reason}.")
    else:
        output.say("Batches are played by the compiled engine, which has all of its rules.")
    for headers, rows in (
        (_SETTING_HEADERS, map(_setting, settings)),
        (("action", "arguments", "meaning"), map(_action, described.actions)),
        (("metric", "meaning"), described.metrics.items()),
        (("also in expressions", "meaning"), described.names.items()),
    ):
        output.say()
        output.table(headers, rows)
    if own_names := [*_own_names(described)]:
        output.say()
        output.table(("a formula for", "also reads", "meaning"), own_names)


def _own_names(described: "Description") -> Iterator[tuple[str, str, str]]:
    """Settings that read the same names, as every tracker's step does, share their rows."""
    settings = defaultdict(list)
    for one in described.settings:
        settings[tuple(one.reads.items())].append(one.name)
    for reads, (first, *alike) in settings.items():
        for at, (name, meaning) in enumerate(reads):
            yield "" if at else first + ", ..." * bool(alike), name, meaning


def _setting(setting: "Setting") -> tuple[str, ...]:
    meaning = f"{setting.help} (at the start only)" if setting.starting else setting.help
    return setting.name, _value(setting.value), _value(setting.default), meaning


def _value(value: Any) -> str:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return f"{len(value)} listed"
    if isinstance(value, bool):
        return str(value).lower()
    return output.brief(value, 32) or "none"


def _action(action: "ActionHelp") -> tuple[str, str, str]:
    names = [one.name if one.required else f"[{one.name}]" for one in action.arguments]
    told = ((one.name, one.help or " or ".join(one.options)) for one in action.arguments)
    details = "; ".join(f"{name}: {meaning}" for name, meaning in told if meaning)
    return action.name, " ".join(names), f"{action.help} ({details})" if details else action.help
