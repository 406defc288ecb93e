"""The `luck` and `recap` commands."""

import sys
from typing import Annotated

from typer import Argument, Option

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import luck as luck_grids
from forklore.cli.summaries import recaps as recap_words
from forklore.cli.terminal import output
from forklore.events.errors import ForkloreError, suggest

_COLUMNS = ("who", "die", "sides", "rolls", "missing", "unsure", "mean", "expected", "z", "fair")


def luck(
    db: options.Db,
    player: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=ALIAS,...",
            help="These aliases are one player; * stands for anything. Repeatable.",
        ),
    ] = None,
    by_character: Annotated[
        bool, Option("--by-character", help="Judge each alias alone, whoever plays it.")
    ] = False,
    who: Annotated[
        str | None, Option(metavar="NAME", help="Only this player, with each die's histogram.")
    ] = None,
    first: options.From = None,
    last: options.To = None,
    branch: options.Branch = "main",
    json: options.Json = False,
    csv: options.Csv = False,
    with_secrets: options.WithSecrets = False,
) -> None:
    """Say who was lucky, and whether the dice are fair.

    If your game rolls under, say so first: forklore record DB low-is-lucky dice=d100
    """
    players = _players(player or [])
    found = sim.luck(
        db,
        branch=branch,
        first=first,
        last=last,
        players=players,
        by_character=by_character,
        with_secrets=with_secrets,
    )
    if who is not None:
        found = _only(who, found)
    if json:
        output.json(found)
    elif csv:
        rows = (
            (
                *(getattr(one, column) for column in _COLUMNS),
                one.reason,
                *(n for end in (one.highest, one.lowest) for n in (end.seen, end.expected)),
            )
            for one in found.dice
        )
        ends = ("highest", "highest_expected", "lowest", "lowest_expected")
        output.table((*_COLUMNS, "reason", *ends), rows, as_csv=True)
        output.notes(found.notes[-1:] if found.secrets else (), sys.stderr)
    elif not found.players:
        output.say(found.notes[-1] if found.secrets else "No dice have been rolled.")
    else:
        _print(found, every_histogram=who is not None)
        again = options.again(branch=branch)
        for name, aliases in players.items():
            claim = (f"name={name}", f"aliases={', '.join(aliases)}")
            output.hint(f"To keep {name} in the campaign", "record", db, "player", *claim, *again)
        if found.dice and found.dice[0].die == "d100" and "low was lucky" not in str(found.notes):
            claim = ("low-is-lucky", "dice=d100")
            output.hint("If your game rolls under", "record", db, *claim, *again)
        if len(found.players) > 1 and not (players or by_character):
            claim = ("--player", "NAME=ONE,ANOTHER")
            output.hint("If several of these are one player", "luck", db, *claim, *again)


def _players(assignments: list[str]) -> dict[str, list[str]]:
    from forklore.sim.engine.chance.requests import split

    players: dict[str, list[str]] = {}
    for assignment in assignments:
        name, _, aliases = assignment.partition("=")
        if not name.strip() or not split(aliases):
            raise ForkloreError(f"'{assignment}' should be a player and aliases: Sam=Vex,Trinket")
        players.setdefault(name.strip(), []).extend(split(aliases))
    return players


def _only(who: str, found: "sim.TableLuck") -> "sim.TableLuck":
    """The verdicts stay those of the whole table, from which this player was picked."""
    from attrs import evolve

    players = [
        one
        for one in found.players
        if who.casefold() in map(str.casefold, (one.who, one.name, *one.aliases))
    ]
    if not players:
        names = (one.name for one in found.players)
        raise ForkloreError(f"nobody called '{who}' has rolled{suggest(who, names)}")
    keys = {one.who for one in players}
    dice = tuple(one for one in found.dice if one.who in keys)
    return evolve(found, players=tuple(players), dice=dice)


def _print(found: "sim.TableLuck", every_histogram: bool) -> None:
    output.table(*luck_grids.of_players(found.players))
    for at, alike in enumerate(luck_grids.by_die(found)):
        output.say()
        output.table(*luck_grids.of_die(alike))
        bars = luck_grids.histogram(alike)
        if (every_histogram or not at) and (tallest := max(seen for _, seen, _ in bars)):
            rows = ((faces, n, f"{due:,.1f}", output.bar(n / tallest)) for faces, n, due in bars)
            output.say()
            output.table((f"{alike[0].die} face", "came up", "expected", ""), rows)
    output.say()
    output.say((f"{luck_grids.KEY} {luck_grids.PROMISE}", "dim"))
    output.notes(found.notes)


def recap(
    db: options.Db,
    session: Annotated[
        str | None,
        Argument(metavar="[SESSION]", help="Its name, date or number, or last. By default, all."),
    ] = None,
    branch: options.Branch = "main",
    json: options.Json = False,
    with_secrets: options.WithSecrets = False,
) -> None:
    """Sum each session up for the players: what happened, and what matters for next time."""
    recaps = list(sim.recap(db, session, branch=branch, with_secrets=with_secrets))
    if json:
        output.json(recaps)
        return
    if not recaps:
        output.say("Nothing has been played yet.")
    for one in recaps:
        output.heading(recap_words.title_of(one))
        for section in one.sections:
            _section(section.heading)
            for line in section.lines:
                for paragraph in line.splitlines():
                    output.say(f"  {paragraph}")
            if section.more:
                output.say((f"  And {section.more:,} more.", "dim"))
        for heading, rolls in recap_words.rolls_of(one):
            _section(heading)
            for seq, text in rolls:
                output.say(f"  {text}", (f"  (#{seq})", "dim"))
        output.say()
        output.say((f"{recap_words.extent_of(one)} {one.left_out}".strip(), "dim"))
        if any(section.more for section in one.sections):
            span = ("--from", one.first, "--to", one.last, *options.again(branch=branch))
            output.hint("The whole story", "replay", db, *span)
        output.say()


def _section(heading: str) -> None:
    output.say()
    output.say((heading, "underline"))
