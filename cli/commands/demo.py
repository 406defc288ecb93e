"""The tour."""

from pathlib import Path
from typing import Annotated

from typer import Option

from forklore import scenarios, sim
from forklore.cli import output
from forklore.cli.commands import batches, looking

_SEED = 1
_RUNS = 200


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to keep what it makes.")] = Path(
        "forklore-demo"
    ),
) -> None:
    """Take the tour: run, replay, fork, compare and report."""
    from forklore.cli.web import reports

    out.mkdir(parents=True, exist_ok=True)
    # An earlier tour's campaign may have gained the reader's own forks.
    names = (out / f"conspiracy{f'-{n}' * (n > 1)}.db" for n in range(1, 10**6))
    db = next(name for name in names if not name.exists())
    conspiracy = scenarios.load("conspiracy")

    _chapter(
        "1. Play a whole campaign into a log", "run", "conspiracy", "--seed", _SEED, "--db", db
    )
    played = sim.run(conspiracy, seed=_SEED, db=db)
    output.say(f"{conspiracy.title}: {played.events:,} events. {_ending(played)}")

    _chapter("2. Read it as a story", "replay", db, "--to", "day:5")
    looking.tell(sim.replay(db, last="day:5"))

    seq, total = _roll_to_change(db)
    _chapter(
        "3. What if one roll had gone the other way?",
        "fork",
        db,
        "what-if",
        "--answer",
        f"{seq}={total}",
    )
    forked = sim.fork(db, "what-if", answers={seq: total})
    for branch, run in (("main", played), ("what-if", forked)):
        line = next(
            line for line in sim.replay(db, branch=branch, first=seq) if seq in line.answers
        )
        output.say(f"{branch}, day {line.day}: {line.text}")
        plans = [name for name, value in run.metrics.items() if name.endswith(".lost") and value]
        output.say(f"    {_ending(run)} Plans that came off: {len(plans)}.")

    change = {"mutation.policy": "always"}
    words = ("--change", "mutation.policy=always", "--runs", _RUNS)
    _chapter("4. What if the crew always raised Intensity?", "compare", "conspiracy", *words)
    with output.progress("Playing both") as on_progress:
        won = sim.compare(conspiracy, change=change, runs=_RUNS, on_progress=on_progress).metrics[
            "won"
        ]
    points = output.interval([100 * end for end in won.ci], 2)
    output.say(
        f"They win {won.a:.0%} as they are, and {won.b:.0%} that way: {points} points (95% interval)."
    )

    _chapter("5. One plan on a d6 was published as 10.5 rolls. Is it?", "solve", "tracker")
    tracker = scenarios.load("tracker")
    batches.print_solution(sim.solve(tracker), tracker.title)

    page = db.with_suffix(".html")
    _chapter("6. Make a page to share", "report", db, "--out", page)
    page.write_text(reports.campaign(db), encoding="utf-8")
    output.say(f"Open {page} in a browser.")

    output.say()
    output.hint("Explore it, and try other lines", "serve", db)
    output.hint("A game of your own", "new", "my-game.toml", "--template", "conspiracy")


def _chapter(title: str, *words: object) -> None:
    output.say()
    output.heading(title)
    output.say((f"$ {output.command(*words)}", "cyan"))


def _ending(run: "sim.Run") -> str:
    return f"The crew {'wins' if run.metrics['won'] else 'loses'} on day {run.metrics['days']}."


def _roll_to_change(db: Path) -> tuple[int, int]:
    """The roll that first settled a plan, and the face at the other end of its die."""
    settled = next(
        event for event in sim.log(db, type="tracker.resolved") if event.data["cause"] == "roll"
    )
    *_, roll = sim.log(db, type="dice.rolled", last=settled.seq)
    totals = sim.odds(roll.data["expression"]).distribution
    return roll.seq, min(totals) if settled.data["winner"] == "players" else max(totals)
