"""What has changed since a baseline, and what each change did, in a few lines."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from forklore.cli.terminal import output

if TYPE_CHECKING:
    from forklore.sim.balance.check.causes import Cause, LeftOver
    from forklore.sim.balance.check.judge import CheckReport

_MOST_METRICS, _MOST_CAUSES, _MOST_SETTINGS, _MOST_LINES = 3, 5, 12, 14
_MOST_FLOWS = 3
_WIDTH, _LEAD = 100, 20


def why(report: "CheckReport", metric: str | None = None) -> Iterator[str]:
    """For one metric, or else for the first few that failed."""
    for figure, causes in by_figure(report, metric).items():
        yield from _what_moved(report, causes, *figure)
    for path, reason in islice(report.not_put_back.items(), _MOST_CAUSES):
        yield f"{path} cannot be put back: {output.brief(reason, _WIDTH)}"
    yield from _flows(report)
    yield from _settings(report)
    yield from _code(report)


def by_figure(
    report: "CheckReport", metric: str | None = None
) -> dict[tuple[str, str], list["Cause"]]:
    """The causes by their metric and stat, for the first few that failed."""
    failed = [one.metric for one in report.checks if one.verdict == "fail"]
    figures = sorted(
        {(one.metric, one.stat) for one in report.causes if metric in (None, one.metric)},
        key=lambda figure: (failed.index(figure[0]), figure),
    )
    return {
        figure: [one for one in report.causes if (one.metric, one.stat) == figure]
        for figure in figures[:_MOST_METRICS]
    }


def _what_moved(
    report: "CheckReport", causes: list["Cause"], metric: str, stat: str
) -> Iterator[str]:
    name = metric if stat == "mean" else f"the {stat}{' rate' * (stat == 'pooled')} of {metric}"
    yield f"What each change does to {name}:"
    clear = [one for one in causes if not one.ci[0] <= 0 <= one.ci[1]]
    yield from (f"  {_named(one)}: {_amount(one)}" for one in clear[:_MOST_CAUSES])
    if smaller := clear[_MOST_CAUSES:]:
        yield f"  and {len(smaller)} more, none larger than {output.number(abs(smaller[0].delta), 3)}"
    if unclear := [_named(one) for one in causes if one not in clear]:
        more = f", and {len(unclear) - _MOST_CAUSES} more" * (len(unclear) > _MOST_CAUSES)
        yield f"  too small or too rare for its runs to show: {'; '.join(unclear[:_MOST_CAUSES])}{more}"
    untried = ", with what cannot be put back" * bool(report.not_put_back)
    for left in report.left_over:
        if (left.metric, left.stat) == (metric, stat):
            yield f"  left over when they act together{untried}: {_amount(left)}"


def _named(cause: "Cause") -> str:
    others = output.brief(", ".join(cause.together_with), _WIDTH)
    return f"{cause.change} (with {others})" if cause.together_with else cause.change


def _amount(found: "Cause | LeftOver") -> str:
    figures = (found.delta, *found.ci)
    delta, low, high = (f"{'+' * (one > 0)}{output.number(one, 3)}" for one in figures)
    return f"{delta} ({low} to {high})"


def _flows(report: "CheckReport") -> Iterator[str]:
    if report.flows:
        yield "The flows that moved most, in a run:"
    for one in report.flows[:_MOST_FLOWS]:
        whose, doer = (f"{one.of}'s " if one.of else ""), (f" ({one.who})" if one.who else "")
        amounts = " -> ".join(output.number(amount, 3) for amount in (one.before, one.now))
        yield f"  {whose}{one.counter} {one.way} in {one.path or 'the schedule'}{doer}: {amounts}"


def _code(report: "CheckReport") -> Iterator[str]:
    if report.changes:
        if report.code_changed:
            yield "The rules' code has changed too: the baseline's own settings now play otherwise."
    elif moved := [one.verdict for one in report.checks if one.kind == "drift" and one.ci]:
        if "fail" in moved and not report.code_changed:
            yield "The settings differ from the baseline's only in their order, or their language."
        else:
            yield "No setting differs from the baseline's, so the rules' code has changed."


def _settings(report: "CheckReport") -> Iterator[str]:
    """A table that was added or removed is told once, and not key by key."""
    wholes = {path for one in report.causes for path in (one.change, *one.together_with)}
    wholes |= report.not_put_back.keys()
    changes = {
        next((whole for whole in wholes if one.path.startswith(f"{whole}.")), one.path): one
        for one in report.changes
    }
    if changes:
        yield "Settings that differ from the baseline's:"
    for path, change in islice(changes.items(), _MOST_SETTINGS):
        if path != change.path:
            yield f"  {path}: {'added' if change.a is None else 'removed'}"
        elif any(isinstance(one, str) and "\n" in one.strip() for one in (change.a, change.b)):
            yield f"  {path}:"
            yield from (f"    {line}" for line in _line_diff(change.a, change.b))
        else:
            old, new = (output.cell_text(one) or "none" for one in (change.a, change.b))
            yield f"  {path}: {' -> '.join(_where_they_part(old, new))}"
    if len(changes) > _MOST_SETTINGS:
        yield f"  and {len(changes) - _MOST_SETTINGS} more"


def _line_diff(before: object, now: object) -> Iterator[str]:
    """Each changed line, after its number in its own script."""
    old, new = (
        (one if isinstance(one, str) else output.cell_text(one)).splitlines()
        for one in (before, now)
    )
    lines = [
        f"{sign} {number + 1:>2}  {script[number]}"
        for tag, *ends in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if tag != "equal"
        for sign, script, span in (("-", old, ends[:2]), ("+", new, ends[2:]))
        for number in range(*span)
    ]
    yield from lines[:_MOST_LINES] or ["only its line endings"]
    if len(lines) > _MOST_LINES:
        yield f"and {len(lines) - _MOST_LINES} more lines"


def _where_they_part(old: str, new: str) -> Iterator[str]:
    """Long values are cut round their first difference."""
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))
    same = len([*alike]) if max(len(old), len(new)) > _WIDTH else 0
    for text in (old, new):
        yield output.brief(f"...{text[same - _LEAD :]}" if same > _LEAD else text, _WIDTH)
