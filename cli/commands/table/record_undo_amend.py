"""The `record`, `undo` and `amend` commands."""

import re
from collections import defaultdict
from functools import partial
from typing import Annotated

from typer import Argument, Option

from forklore import sim
from forklore.cli import options
from forklore.cli.commands.campaign.replay_why import tell
from forklore.cli.terminal import output
from forklore.events.errors import ForkloreError


def record(
    db: options.Db,
    action: Annotated[str, Argument(metavar="ACTION", help="`forklore scenarios DB` lists them.")],
    arguments: Annotated[
        list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Its arguments.")
    ] = None,
    dice: Annotated[
        list[str] | None,
        Option(
            metavar="FACES",
            help="Each die's face, and the cards and choices that came up: 3,4 or QH or "
            "choice:10. For a roll's total alone, total:9.",
        ),
    ] = None,
    branch: options.Branch = "main",
    json: options.Json = False,
) -> None:
    """Append one action, with its dice given or rolled."""
    from forklore.cli.importers.sheets.typed_text import dice_in
    from forklore.scenarios.includes import with_templates
    from forklore.sim.campaign.play.record import record_typed, rolls_given

    faces = dice_in(",".join(dice or ()))
    with_files = partial(with_templates, only_needed=True)
    first, recorded = record_typed(db, branch, action, arguments or [], faces, with_files)
    if json:
        output.json(recorded)
        return
    tell(sim.replay(db, branch=branch, first=first, last=recorded.events))
    for line in rolls_given(db, branch, first, recorded.events):
        output.say(line)
    output.say(f"Recorded events {first} to {recorded.events}.")
    output.notes(recorded.notes)


def undo(db: options.Db, branch: options.Branch = "main", json: options.Json = False) -> None:
    """Take the last step back. Nothing is erased."""
    _print_mended(sim.undo(db, branch=branch), json)


def amend(
    db: options.Db,
    answers: Annotated[
        list[str],
        Argument(
            metavar="SEQ=VALUE...",
            help="An event, and its right answer, amount or text. For a roll, 3=15 is its total, "
            "and 3=face:15 or 3=4,6 its faces. 7.KEY=VALUE corrects any argument of an action.",
        ),
    ],
    branch: options.Branch = "main",
    json: options.Json = False,
) -> None:
    """Correct an earlier roll, amount or note, and apply all that came since."""
    _print_mended(sim.amend(db, _corrections(answers), branch=branch), json)


def _corrections(words: list[str]) -> dict[int, object]:
    from forklore.sim.engine.config.assignments import assignments

    found = [(word, re.fullmatch(r"#?(\d{1,18})\.(.*)", word, re.DOTALL)) for word in words]
    corrections = options.answers([word for word, argument in found if not argument])
    arguments = defaultdict(list)
    for _, argument in found:
        if argument:
            arguments[int(argument[1])].append(argument[2])
    if twice := corrections.keys() & arguments.keys():
        raise ForkloreError(f"event {min(twice)} is given both a value and arguments")
    return corrections | {seq: assignments(given) for seq, given in arguments.items()}


def _print_mended(run: "sim.Run", json: bool) -> None:
    if json:
        output.json(run)
    else:
        output.notes(run.notes)
        output.say(f"Branch {run.branch} now has {run.events:,} events.")
