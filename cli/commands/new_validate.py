"""The `new` and `validate` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from forklore import scenarios
from forklore.cli import options
from forklore.cli.terminal import output


def new(
    file: Annotated[Path, Argument(metavar="FILE", help="The TOML file to write.")],
    template: Annotated[
        str,
        Option(
            metavar="SCENARIO",
            help="The scenario to start from. For rules of your own, try starter.",
        ),
    ] = "tracker",
    overwrite: options.Overwrite = False,
) -> None:
    """Write a commented scenario for you to edit."""
    scenarios.new(file, template=template, overwrite=overwrite)
    output.say(f"Wrote {file}. Open it in any text editor.")
    output.hint("Then try it", "simulate", file)


def validate(
    scenario: options.ScenarioName, set: options.Settings = None, json: options.Json = False
) -> None:
    """List all that is wrong in a scenario."""
    problems = scenarios.validate(scenario, options.settings(set))
    if json:
        output.json({"problems": problems})
    elif problems:
        output.error("\n".join(problems))
    else:
        output.say(f"{scenario} is a valid scenario.")
    if problems:
        raise Exit(2)
