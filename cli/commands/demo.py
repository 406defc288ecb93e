"""The `demo` command, which gives a tour."""

from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Option

from forklore import scenarios, sim
from forklore.cli.commands.analysis.solve import print_solution
from forklore.cli.commands.campaign.replay_why import tell
from forklore.cli.terminal import output
from forklore.events.atomic_write import write_whole

_FOLDER = Path("forklore-demo")
_SEED = 1
_RUNS = 200


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to keep what it makes.")] = _FOLDER,
) -> None:
    """Take the tour: run, replay, fork, compare and report."""
    out.mkdir(parents=True, exist_ok=True)
    # An earlier tour's campaign may have gained the reader's own forks.
    names = (out / f"conspiracy{f'-{n}' * (n > 1)}.db" for n in count(1))
    db = next(name for name in names if not name.exists())
    played = _run(db)
    _replay(db)
    _fork(db, played)
    _compare()
    _solve()
    _report(db)
    output.say()
    output.hint("Explore it, and try other lines", "serve", db)
    output.hint("A game of your own", "new", "my-game.toml", "--template", "starter")


def _run(db: Path) -> "sim.Run":
    _chapter(
        "1. Play a whole campaign into a log", "run", "conspiracy", "--seed", _SEED, "--db", db
    )
    conspiracy = scenarios.load("conspiracy")
    played = sim.run(conspiracy, seed=_SEED, db=db)
    output.say(f"{conspiracy.title}: {played.events:,} events. {_ending(played)}")
    return played


def _replay(db: Path) -> None:
    _chapter("2. Read it as a story", "replay", db, "--to", "day:5")
    tell(sim.replay(db, last="day:5"))


def _fork(db: Path, played: "sim.Run") -> None:
    seq, total = _roll_to_change(db)
    words = ("fork", db, "what-if", "--answer", f"{seq}={total}")
    _chapter("3. What if one roll had gone the other way?", *words)
    for run in (played, sim.fork(db, "what-if", answers={seq: total})):
        story = sim.replay(db, branch=run.branch, first=seq)
        line = next(line for line in story if seq in line.answers)
        plans = [name for name, value in run.metrics.items() if name.endswith(".lost") and value]
        output.say(f"{run.branch}, day {line.day}: {line.text}")
        output.say(f"    {_ending(run)} Plans that came off: {len(plans)}.")


def _compare() -> None:
    words = ("compare", "conspiracy", "--change", "mutation.policy=always", "--runs", _RUNS)
    _chapter("4. What if the crew always raised Intensity?", *words)
    conspiracy, change = scenarios.load("conspiracy"), {"mutation.policy": "always"}
    with output.progress("Playing both") as on_progress:
        found = sim.compare(conspiracy, change=change, runs=_RUNS, on_progress=on_progress)
    won = found.metrics["won"]
    points = output.interval([100 * end for end in won.ci], 2)
    output.say(
        f"They win {won.a:.0%} as they are, and {won.b:.0%} that way: {points} points (95% interval)."
    )


def _solve() -> None:
    _chapter("5. One plan on a d6 was published as 10.5 rolls. Is it?", "solve", "tracker")
    tracker = scenarios.load("tracker")
    print_solution(sim.solve(tracker), tracker.title)


def _report(db: Path) -> None:
    from forklore.cli.web.reports import pages

    page = db.with_suffix(".html")
    _chapter("6. Make a page to share", "report", db, "--out", page)
    write_whole(page, pages.campaign(db))
    output.say(f"Open {page} in a browser.")


def _chapter(title: str, *words: object) -> None:
    output.say()
    output.heading(title)
    output.say((f"$ {output.command(*words)}", "cyan"))


def _ending(run: "sim.Run") -> str:
    return f"The crew {'wins' if run.metrics['won'] else 'loses'} on day {run.metrics['days']}."


def _roll_to_change(db: Path) -> tuple[int, int]:
    """The roll that first settled a plan, and the face at the other end of its die."""
    resolutions = sim.log(db, type="tracker.resolved")
    settled = next(event for event in resolutions if event.data["cause"] == "roll")
    *_, roll = sim.log(db, type="dice.rolled", last=settled.seq)
    totals = sim.odds(roll.data["expression"]).distribution
    return roll.seq, min(totals) if settled.data["winner"] == "players" else max(totals)
