"""Printing for people and for programs. Users' text is only ever text: no markup, no formulas."""

import csv
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from json import dumps
from math import floor, log10
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsFloat, TextIO, TypeAlias

from forklore.cli.terminal import shells
from forklore.events.atomic_write import write_whole
from forklore.sim.engine.config.problems import ScenarioWarning

if TYPE_CHECKING:
    from rich.console import Console

Piece: TypeAlias = str | tuple[str, str]
"""Text, or text and its style."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NUMERIC = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?(%|x|/\d+)?( to .*)?|")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def safe(text: str) -> str:
    """Control characters are shown, so that no name can drive the terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def console(stream: TextIO | None = None) -> "Console":
    from rich.console import Console

    stream = stream or sys.stdout
    width = None if stream.isatty() else 100_000
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def say(*pieces: Piece, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    pairs = ((piece, "") if isinstance(piece, str) else piece for piece in pieces)
    styled = [(safe(text), style) for text, style in pairs]
    if stream.isatty() and any(style for _, style in styled):
        from rich.text import Text

        console(stream).print(Text.assemble(*styled), soft_wrap=True)
    else:
        print("".join(text for text, _ in styled), file=stream)


def heading(text: str) -> None:
    say((text, "bold"))


def notes(lines: Iterable[str], stream: TextIO | None = None) -> None:
    for line in lines:
        say((line, "yellow"), stream=stream)


def hint(what: str, *words: object) -> None:
    """A command that the reader may want next, ready to paste."""
    say(f"{what}: ", (command(*words), "cyan"))


def command(*words: object) -> str:
    """It loads the rule files that this command did."""
    from forklore.sim.systems.plugins import rule_files

    here = Path.cwd()
    files = (file.relative_to(here) if file.is_relative_to(here) else file for file in rule_files())
    rules = (word for file in files for word in ("--rules", file))
    return shells.line(["forklore", *map(str, (*words, *rules))])


def page(path: Path, html: str) -> None:
    """Carry out `--html`. The note goes to stderr, since stdout may be JSON."""
    write_whole(path, html)
    say(f"Wrote {path}.", stream=sys.stderr)


@contextmanager
def showing_warnings() -> Iterator[None]:
    """A scenario's warnings go to stderr in plain words, each once."""
    usual, said = warnings.showwarning, set[str]()

    def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, ScenarioWarning):
            usual(message, category, *where, **more)
        elif str(message) not in said:
            said.add(str(message))
            say(("warning: ", "bold yellow"), str(message), stream=sys.stderr)

    with warnings.catch_warnings(action="always", category=ScenarioWarning):
        warnings.showwarning = show
        yield


def error(message: str) -> None:
    for line in message.split("\n"):
        say(("error: ", "bold red"), line, stream=sys.stderr)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], as_csv: bool = False) -> None:
    """Columns of numbers are set to the right."""
    if as_csv:
        write = csv_writer(headers)
        for row in rows:
            write(row)
        return
    from rich.table import Table
    from rich.text import Text

    headers, cells = without_empty_columns(headers, rows)
    grid = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headers))
    for at, header in enumerate(headers):
        numeric = all(_NUMERIC.fullmatch(row[at]) for row in cells)
        grid.add_column(Text(safe(header)), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        grid.add_row(*(Text(safe(cell)) for cell in row))
    terminal = console()
    with terminal.capture() as captured:
        terminal.print(grid)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def without_empty_columns(
    headers: Sequence[str], rows: Iterable[Sequence[object]]
) -> tuple[list[str], list[list[str]]]:
    cells = [[cell_text(cell) for cell in row] for row in rows]
    filled = [at for at in range(len(headers)) if not cells or any(row[at] for row in cells)]
    return [headers[at] for at in filled], [[row[at] for at in filled] for row in cells]


def cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return number(cell)
    if isinstance(cell, list | tuple):
        return ", ".join(map(cell_text, cell))
    if isinstance(cell, Mapping):
        return " ".join(f"{key}={cell_text(value)}" for key, value in cell.items())
    return "" if cell is None else str(cell)


def toml_value(value: object, in_lines: bool = False) -> str:
    """It is on one line, unless text may be `in_lines`. TOML cannot write a key that has no value."""
    import tomlkit

    match value:
        case str() if in_lines and "\n" in value:
            return '"""\n{}"""'.format("\n".join(map(_escaped, value.split("\n"))))
        case str():
            return f'"{_escaped(value)}"'
        case list() | tuple():
            return f"[{', '.join(toml_value(one, in_lines) for one in value)}]"
        case dict():
            given = ((tomlkit.key(key), one) for key, one in value.items() if one is not None)
            pairs = (f"{key.as_string()} = {toml_value(one, in_lines)}" for key, one in given)
            return f"{{ {', '.join(pairs)} }}" if value else "{}"
    return f"{value:f}" if isinstance(value, Decimal) else str(value).lower()


def _escaped(text: str) -> str:
    """As JSON does it, since tomlkit writes escapes of a later TOML than Python reads."""
    return dumps(text, ensure_ascii=False)[1:-1].replace("\x7f", "\\u007f")


def brief(cell: object, width: int = 40) -> str:
    text = cell_text(cell)
    return text if len(text) <= width else f"{text[: width - 3]}..."


def number(value: float, digits: int = 4) -> str:
    if abs(value) >= 10**digits and abs(value) != float("inf"):
        return f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"


def percent(share: SupportsFloat) -> str:
    """What is merely rare or likely is never rounded to 0% or 100%."""
    value = 100 * float(share)
    is_extreme = abs(value) < 1 or 99 < value < 100
    nearest = min(abs(value), 100 - value)
    decimals = 1 - floor(log10(nearest)) if is_extreme and nearest else 1
    return f"{round(value, decimals) + 0.0:.12g}%"


def interval(ends: Sequence[float], digits: int = 4) -> str:
    return f"{number(ends[0], digits)} to {number(ends[1], digits)}"


def bar(share: float, width: int = 40) -> str:
    block = "█" if sys.stdout.isatty() and "utf" in sys.stdout.encoding.lower() else "#"
    return block * round(share * width)


def csv_writer(
    headers: Sequence[str], stream: TextIO | None = None
) -> Callable[[Sequence[object]], None]:
    """Prints the header, and returns what prints a row."""
    writer = csv.writer(stream or sys.stdout, lineterminator="\n")

    def write(row: Sequence[object]) -> None:
        writer.writerow(
            [cell if type(cell) in (int, float) else _inert(cell_text(cell)) for cell in row]
        )

    write(headers)
    return write


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_number = re.fullmatch(r"-?\d+(\.\d+)?", text)
    return f"'{safe(text)}" if _FORMULA.match(text) and not is_number else safe(text)


def json(value: object, one_line: bool = False) -> None:
    from forklore.events.json_text import to_json

    text = to_json(plain(value)) if one_line else to_json(plain(value), indent=2)
    print(re.sub(r"[\x7f-\x9f\u2028-\u202e]", lambda found: f"\\u{ord(found[0]):04x}", text))


def plain(result: object) -> Any:
    from forklore.cli.terminal import json_results

    return json_results.plain(result)


@contextmanager
def progress(doing: str) -> Iterator[Callable[[int, int], None] | None]:
    """A bar on stderr, if someone is there to watch it."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import Progress

    with Progress(console=console(sys.stderr), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(doing, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)
