"""The `roll` and `odds` commands."""

import sys
from typing import Annotated

from typer import Argument

from forklore import sim
from forklore.cli import options
from forklore.cli.terminal import output

Expression = Annotated[
    list[str], Argument(metavar="EXPR", help="Dice, such as 4d6kh3 or '2d6 + 1'.")
]

_ROWS = 120


def roll(expression: Expression, seed: options.Seed = None, json: options.Json = False) -> None:
    """Roll dice."""
    rolled = sim.roll(" ".join(expression), seed=seed)
    _note(rolled.notes)
    if json:
        output.json(rolled)
        return
    unused = {*rolled.dropped, *rolled.rerolled}
    faces = " ".join(
        f"({face})" if at in unused else str(face) for at, face in enumerate(rolled.faces)
    )
    output.say(f"{rolled.expression} = {rolled.total}", f"  [{faces}]" if faces else "")


def odds(expression: Expression, json: options.Json = False, csv: options.Csv = False) -> None:
    """Give the exact odds of each total."""
    text = " ".join(expression)
    found = sim.odds(text)
    _note(found.notes)
    mean, distribution, unresolved = found.mean, found.distribution, found.unresolved
    if json:
        figures = {
            "mean": float(mean),
            "distribution": distribution,
            "unresolved": float(unresolved),
        }
        output.json({"expression": text, **figures})
        return
    if csv:
        rows = ((total, float(chance), str(chance)) for total, chance in distribution.items())
        output.table(("total", "chance", "exactly"), rows, as_csv=True)
        return
    exactly = f" ({mean})" if 1 < mean.denominator < 10**9 and not unresolved else ""
    output.heading(f"{text}: mean {output.number(float(mean), 6)}{exactly}")
    if len(distribution) > _ROWS:
        from forklore.cli.terminal.histograms import histogram

        histogram("total", {total: float(chance) for total, chance in distribution.items()})
        output.say(f"There are {len(distribution):,} totals; --csv lists each one.")
    else:
        tallest, at_least, lines = max(distribution.values()), 1.0, []
        for total, chance in distribution.items():
            fraction = str(chance) if chance.denominator < 10**9 else ""
            bar = output.bar(float(chance / tallest), 30)
            lines.append((total, _percent(float(chance)), fraction, _percent(at_least), bar))
            at_least -= float(chance)
        output.table(("total", "chance", "exactly", "at least", ""), lines)
    if unresolved:
        output.say(f"Dice that explode further are left out: a chance of {float(unresolved):.1e}.")


def _note(notes: tuple[str, ...]) -> None:
    output.notes((f"Note: {note}" for note in notes), sys.stderr)


def _percent(chance: float) -> str:
    return f"{chance:.2%}" if chance >= 1e-4 else f"{100 * chance:.0e}%"
