"""The list of commands, and what every one of them does with an error."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from forklore import sim
from forklore.cli import options
from forklore.cli.commands import bestiary, demo, new_validate, report_serve, roll_odds, scenarios
from forklore.cli.commands.analysis import (
    check,
    compare,
    explain,
    playtest,
    simulate,
    solve,
    sweep_tune,
    turning_points,
)
from forklore.cli.commands.campaign import (
    branches_diff,
    export,
    log,
    replay_why,
    run_fork,
    show,
    verify,
)
from forklore.cli.commands.table import import_, luck_recap, record_undo_amend, start_play
from forklore.cli.terminal import output, streams
from forklore.events.errors import ForkloreError

COMMANDS: list[Callable[..., None]] = [
    demo.demo,
    scenarios.scenarios,
    new_validate.new,
    new_validate.validate,
    bestiary.bestiary,
    roll_odds.roll,
    roll_odds.odds,
    run_fork.run,
    replay_why.replay,
    log.log,
    show.show,
    replay_why.why,
    verify.verify,
    run_fork.fork,
    branches_diff.branches,
    branches_diff.diff,
    simulate.simulate,
    explain.explain,
    compare.compare,
    solve.solve,
    playtest.playtest,
    check.check,
    sweep_tune.sweep,
    sweep_tune.tune,
    start_play.start,
    start_play.play,
    record_undo_amend.record,
    record_undo_amend.undo,
    record_undo_amend.amend,
    luck_recap.luck,
    luck_recap.recap,
    import_.import_,
    export.export,
    turning_points.turning_points,
    report_serve.report,
    report_serve.serve,
]

_NEED_NO_RULES = (demo.demo, roll_odds.roll, roll_odds.odds)
_ONLY_LIST = ("replay", "log", "why", "simulate", "export")

RuleFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--rules", metavar="FILE.py", help="Load a rule system of your own. It runs as code."
    ),
]


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"forklore {version('forklore')}")
        raise typer.Exit


def _forklore(
    rules: RuleFiles = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Replay, fork and balance tabletop role-playing campaigns. New here? Try: forklore demo"""
    for file in rules or ():
        sim.load_rules(file)


def _taking_rules(command: Callable[..., None]) -> Callable[..., None]:
    def run(group: dict[str, Any], **arguments: Any) -> None:
        _forklore(group["rules"])
        command(**arguments)

    return options.with_group(command, {"rules": (RuleFiles, None)}, run)


def command_name(command: Callable[..., None]) -> str:
    return command.__name__.strip("_").replace("_", "-")


def build(wanted: str | None = None) -> typer.Typer:
    """Building a command takes time, so a known one is built alone."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_forklore)
    named = {command_name(command): command for command in COMMANDS}
    for name, command in named.items():
        if name == wanted or wanted not in named:
            # An expression may begin with a minus.
            settings = {"ignore_unknown_options": command in (roll_odds.roll, roll_odds.odds)}
            run = command if command in _NEED_NO_RULES else _taking_rules(command)
            app.command(name, context_settings=settings)(run)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    if arguments is None:
        arguments = sys.argv[1:]
        _prepare_process(arguments)
    try:
        with output.showing_warnings():
            return _run(arguments)
    except BrokenPipeError:
        return 0  # the reader had seen enough, as `head` does
    except ForkloreError as error:
        output.error(str(error))
    except OSError as error:
        output.error(f"{error.filename or 'the output'}: {error.strerror or error}")
    except UnicodeEncodeError:
        output.error("an argument is not valid text; check the terminal's encoding")
    except Exception as error:
        output.error(_fault_in_users_rules(error))
    return 2


def _run(arguments: Sequence[str]) -> int:
    names = set(map(command_name, COMMANDS))
    # With no known command, it may be `check` that was misspelt.
    is_check = next((word for word in arguments if word in names), "check") == "check"
    if is_check and {"-h", "--help"}.isdisjoint(arguments):
        check.withdraw_reports(arguments)
    try:
        build(arguments[0] if arguments else None)(list(arguments), prog_name="forklore")
    except SystemExit as done:
        if isinstance(done.__context__, BrokenPipeError):
            raise done.__context__ from None
        return done.code if isinstance(done.code, int) else 0
    finally:
        sys.stdout.flush()  # now, while a full disk can still be reported
    return 0


def _fault_in_users_rules(error: Exception) -> str:
    from forklore.sim.systems.plugins import fault_in, rule_files

    for file in rule_files():
        if fault := fault_in(file, error):
            return fault
    raise error


def _prepare_process(arguments: Sequence[str]) -> None:
    # Nothing here multiplies matrices, and idle BLAS threads slow NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Little here is garbage in circles, and looking for it took a quarter of a short command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    writes_tables = any(word.startswith("--sqlite") for word in arguments)
    streams.prepare(stops_unread=next(iter(arguments), "") in _ONLY_LIST and not writes_tables)
