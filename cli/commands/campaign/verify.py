"""The `verify` command."""

from typer import Exit

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import verdicts
from forklore.cli.terminal import output


def verify(db: options.Db, json: options.Json = False) -> None:
    """Check that a campaign is whole and follows the rules."""
    found = sim.verify(db)
    if json:
        output.json(found)
    else:
        output.say(verdicts.styled(found.verdict), f" {found.message}")
    raise Exit(verdicts.EXIT_CODES[found.verdict])
