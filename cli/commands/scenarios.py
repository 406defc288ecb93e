"""scenarios, new and validate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from forklore import scenarios as api
from forklore.cli import options, output

if TYPE_CHECKING:
    from forklore.scenarios.templates import ActionHelp, Description


def scenarios(
    scenario: Annotated[str | None, Argument(metavar="[SCENARIO]", help="One to explain.")] = None,
    set: options.Settings = None,
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """List the built-in scenarios, or explain one.

    For one, it lists every setting with its default, and the actions and metrics.
    """
    if scenario:
        described = api.describe(options.scenario(scenario, set))
        output.json(described) if json else _explain(described, csv)
    elif json:
        output.json([{"name": name, "title": title} for name, title in api.built_ins().items()])
    else:
        output.table(("name", "title"), api.built_ins().items(), csv)


def new(
    file: Annotated[Path, Argument(metavar="FILE", help="The TOML file to write.")],
    template: Annotated[
        str, Option(metavar="SCENARIO", help="The scenario to start from.")
    ] = "tracker",
    overwrite: options.Overwrite = False,
) -> None:
    """Write a commented scenario for you to edit."""
    api.new(file, template=template, overwrite=overwrite)
    output.say(f"Wrote {file}. Open it in any text editor.")
    output.hint("Then try it", "simulate", file)


def validate(
    scenario: options.ScenarioName, set: options.Settings = None, json: options.Json = False
) -> None:
    """List all that is wrong in a scenario."""
    problems = api.validate(scenario, options.settings(set))
    if json:
        output.json({"problems": problems})
    elif problems:
        output.error("\n".join(problems))
    else:
        output.say(f"{scenario} is a valid scenario.")
    if problems:
        raise Exit(2)


def _explain(described: "Description", csv: bool) -> None:
    rows = [
        (
            one.name,
            _value(one.value),
            _value(one.default),
            one.help + " (at the start only)" * one.starting,
        )
        for one in described.settings
        # A scenario's own actions have many keys, and most of them go unused.
        if csv or one.value != one.default or not one.name.startswith("actions.")
    ]
    headers = ("setting", "value", "default", "meaning")
    if csv:
        output.table(headers, rows, as_csv=True)
        return
    output.heading(described.title)
    for headers_, lines in (
        (headers, rows),
        (("action", "arguments", "meaning"), map(_action, described.actions)),
        (("metric", "meaning"), described.metrics.items()),
        (("also in expressions", "meaning"), described.names.items()),
    ):
        output.say()
        output.table(headers_, lines)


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
