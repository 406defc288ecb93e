"""The `playtest` command."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from forklore import scenarios, sim
from forklore.cli import destinations, options
from forklore.cli.summaries import playtests
from forklore.cli.terminal import output
from forklore.events.atomic_write import require_writable, write_whole
from forklore.events.errors import ForkloreError


@options.plays_batches("The budget of runs; by default, to suit the game.")
def playtest(
    scenario: options.ScenarioName,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="What the players are after.")
    ] = None,
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="They want the metric low.")
    ] = False,
    who: Annotated[
        str | None,
        Option(
            "--for", metavar="WHO", help="Who looks for it: a character, kind, side or everyone."
        ),
    ] = None,
    choice: Annotated[
        list[str] | None, Option(metavar="PURPOSE", help="Look only at this choice. Repeatable.")
    ] = None,
    hide: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name that players cannot see. Repeatable.")
    ] = None,
    *,
    batch: options.Batch,
    set: options.Settings = None,
    json: options.Json = False,
    html: options.Html = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.toml", help="Write the scenario, playing the strategy.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Look for the best strategy, and say what it is and what it gains."""
    inputs = destinations.inputs(scenario, set=set)
    destinations.require_derived(html, inputs=inputs)
    loaded = options.scenario(scenario, set)
    if out:
        _require_free(out, inputs, overwrite)
    with output.progress("Playtesting") as batch["on_progress"]:
        found = sim.playtest(
            loaded,
            metric,
            lower_is_better=lower_is_better,
            who=who,
            choices=choice or (),
            hidden=hide or (),
            **batch,
        )
    if json:
        output.json(found)
    else:
        _print(found, loaded.title)
    if out:
        from forklore.scenarios.strategies import with_strategy

        write_whole(out, with_strategy(scenario, options.settings(set), found, out))
        output.say(f"Wrote {out}, which plays this strategy.", stream=sys.stderr)
        if problems := scenarios.validate(out):
            advice = "Give each such variant `strategy = []`, or one of its own."
            output.notes(["It does not fit every variant:", *problems, advice], sys.stderr)
    if html:
        from forklore.cli.web.reports import pages

        output.page(html, pages.playtest(found, loaded.title, set or ()))


def _require_free(out: Path, inputs: destinations.Inputs, overwrite: bool) -> None:
    destinations.require_unread(out, inputs)
    if out.suffix.lower() != ".toml":
        raise ForkloreError(f"--out writes a scenario, so its name must end in .toml, unlike {out}")
    if out.exists() and not overwrite:
        raise ForkloreError(f"{out} already exists; choose another name, or pass --overwrite")
    require_writable(out)


def _print(found: "sim.Playtest", title: str) -> None:
    output.heading(f"{title}: {playtests.goal(found)}")
    for line in playtests.notes_before(found):
        output.say(line)
    output.table(*playtests.levels(found))
    output.say(playtests.gain(found))
    for one in playtests.noteworthy(found):
        output.say()
        output.heading(playtests.heading(one))
        for line in (*playtests.rules(one), playtests.worth(one, found), *playtests.verdicts(one)):
            if line:
                output.say(f"  {line}")
    if unreached := playtests.unreached(found):
        output.say()
        output.heading(playtests.never_came_up(found))
        for line in unreached:
            output.say(f"  {line}")
    output.say()
    output.notes([*playtests.note_on_the_rest(found), *playtests.notes_after(found)])
