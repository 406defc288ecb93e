"""A balance check's results in words: for a terminal, a pull request and a CI server."""

import re
from collections.abc import Iterator, Sequence
from math import inf, isinf
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import causes
from forklore.cli.terminal import output, shells

if TYPE_CHECKING:
    from forklore.sim.balance.check.verdicts import CheckResult

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
HEADERS = ("check", "verdict", "before", "now", "interval", "allowed", "runs")

_MOST_RUNS = {"band": 50_000_000, "drift": 1_000_000}
"""That are worth advising. A check keeps them all in memory."""

_MOST_DRIFTS = 3
"""That get a sentence each. One change may move dozens of metrics."""

# How an earlier report is told from a file that was named by a slip.
JUNIT_OPENING = r'<\?xml .*\n<testsuites name="forklore"'
MARKDOWN_OPENING = rf"## Balance\n\n### .*: ({'|'.join(EXIT_CODES)})\n"


class Checked(NamedTuple):
    """A report, and the `--set` assignments that its scenario was loaded with."""

    report: "sim.CheckReport"
    assignments: Sequence[str] = ()


def styled(verdict: str) -> output.Piece:
    return verdict.upper(), {"pass": "bold green", "fail": "bold red"}.get(verdict, "bold yellow")


def row(result: "CheckResult") -> tuple[object, ...]:
    runs = "exact" if result.exact else f"{result.runs:,}"
    ends = "" if _is_a_point(result) or not result.ci else _ends(result)
    now = None if result.value is None else _now(result)
    return result.name, result.verdict, result.before, now, ends, _allowed(result), runs


def _is_a_point(result: "CheckResult") -> bool:
    """Whether it is exact, and nothing in the solution is unknown that would show."""
    return result.exact and len({output.number(end) for end in result.ci or ()}) == 1


def figure(value: float, result: "CheckResult", digits: int = 4) -> str:
    """With as many more digits as it takes to show on which side of each edge it lies."""
    edges = [edge for edge in (result.min, result.max) if edge is not None]

    def sides(number: float) -> list[tuple[bool, bool]]:
        return [(number < edge, number > edge) for edge in edges]

    texts = (output.number(value, more) for more in range(digits, 18))
    return next(text for text in texts if sides(float(text.replace(",", ""))) == sides(value))


def _now(result: "CheckResult") -> str:
    assert result.value is not None
    is_blurred = result.kind == "drift" or (result.exact and result.verdict == "inconclusive")
    return output.number(result.value) if is_blurred else figure(result.value, result)


def _ends(result: "CheckResult") -> str:
    low, high = result.ci or (-inf, inf)
    if isinf(low) or isinf(high):
        above, below = (figure(end, result, 3) for end in (low, high))
        return "any" if low == -high else f"{above} or more" if isinf(high) else f"{below} or less"
    return " to ".join(figure(end, result, 3) for end in (low, high))


def shown(report: "sim.CheckReport") -> list[tuple[object, ...]]:
    return [row(result) for result in report.checks if not _is_unmoved(result)]


def _is_unmoved(result: "CheckResult") -> bool:
    """A drift check in which no run changed. Dozens of them are better told in one line."""
    return result.verdict == "pass" and result.ci is None


def _allowed(result: "CheckResult") -> str:
    # A band's edges are as they were written, and a drift's may have been worked out.
    digits = 3 if result.kind == "drift" else 15
    low, high = (
        None if edge is None else edge_text(edge, digits) for edge in (result.min, result.max)
    )
    return f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"


def edge_text(edge: float, digits: int = 15) -> str:
    return output.number(edge, digits) if digits < 15 else f"{edge + 0.0:,.15g}"


def _explanation(result: "CheckResult") -> list[str]:
    """Why a check did not pass, and what to do next."""
    if result.ci is None and result.reasons:
        return [f"{result.name}: {reason}" for reason in result.reasons]
    if result.value is None or result.ci is None:
        return [f"{result.name}: the metric had no value to judge in {result.runs:,} runs."]
    now, before = _now(result), result.before
    told = now if before is None else f"{output.number(before)} before and {now} now"
    within = "exactly" if _is_a_point(result) else _ends(result)
    within = "it could be anything" if within == "any" else within
    if result.kind == "drift":
        change = f"exactly {figure(sum(result.ci) / 2, result)}" if _is_a_point(result) else within
        finding = f"it was {told}, a change of {change.replace('it could be anything', 'any size')}"
    else:
        finding = f"the {result.measures} is {told} ({within})"
    lines = [f"{result.name}: {finding}; allowed is {_allowed(result)}."]
    if result.sides:
        highest, *_, lowest = (f"{name} ({output.number(n)})" for name, n in result.sides.items())
        lines.append(f"The highest is {highest}, and the lowest is {lowest}.")
    lines += result.reasons
    if result.verdict == "inconclusive" and (result.more_runs or not result.reasons):
        lines.append(_what_it_needs(result))
    return lines


def details(checked: Checked) -> Iterator[str]:
    """All that follows the table."""
    report = checked.report
    if unmoved := [result for result in report.checks if _is_unmoved(result)]:
        yield f"Metrics that are the same as the baseline in every run played: {len(unmoved)}."
    unpassed = [result for result in report.checks if result.verdict != "pass"]
    drifted = [one for one in unpassed if (one.kind, one.verdict) == ("drift", "fail")]
    for result in unpassed:
        if result not in drifted[_MOST_DRIFTS:]:
            yield from _explanation(result)
    if others := [str(result.metric) for result in drifted[_MOST_DRIFTS:]]:
        yield f"These have drifted too: {', '.join(others)}."
    yield from causes.why(report)
    yield from _how_to_see(checked, unpassed)
    yield from report.notes


def markdown(everything: Sequence[Checked]) -> str:
    lines = ["## Balance", ""]
    for checked in everything:
        report = checked.report
        lines += [f"### {_escaped(report.scenario)}: {report.verdict}", ""]
        if rows := shown(report):
            cells = [[_escaped(output.cell_text(cell)) for cell in one] for one in rows]
            lines += [f"| {' | '.join(one)} |" for one in (HEADERS, ["---"] * len(HEADERS), *cells)]
        # An indented block is code, whatever is in it.
        lines += ["", *(f"    {output.safe(line)}" for line in details(checked)), ""]
    return "\n".join(lines)


def junit(everything: Sequence[Checked]) -> str:
    """An inconclusive check is an error, not a skip: the gate has not been passed."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    root = Element("testsuites", name="forklore")
    for checked in everything:
        report, name = checked.report, output.safe(checked.report.scenario)
        verdicts = [result.verdict for result in report.checks]
        counts = {
            "tests": len(verdicts),
            "failures": verdicts.count("fail"),
            "errors": verdicts.count("inconclusive"),
        }
        suite = SubElement(root, "testsuite", {key: str(n) for key, n in counts.items()}, name=name)
        for result in report.checks:
            case = SubElement(suite, "testcase", classname=name, name=output.safe(result.name))
            if result.verdict != "pass":
                why = causes.why(report, result.metric)
                said = (*_explanation(result), *why, *_how_to_see(checked, [result]))
                lines = [output.safe(line) for line in said]
                tag = "failure" if result.verdict == "fail" else "error"
                SubElement(case, tag, type=result.verdict, message=lines[0]).text = "\n".join(lines)
        SubElement(suite, "system-out").text = "\n".join(map(output.safe, report.notes))
    indent(root)
    return str(tostring(root, encoding="utf-8", xml_declaration=True).decode())


def _how_to_see(checked: Checked, results: Sequence["CheckResult"]) -> list[str]:
    """One campaign, for the first of these that has any."""
    if not (shown := [(one.name, one.example) for one in results if one.example]):
        return []
    name, example = shown[0]
    scenario, seed, day = checked.report.scenario, example.seed, example.day
    db = f"{Path(scenario).stem}-{seed}.db"
    variant = (f"{key}={output.toml_value(value)}" for key, value in example.settings.items())
    settings = options.again(set=(*checked.assignments, *variant))
    run = output.command("run", scenario, *settings, "--seed", seed, "--db", db, "--overwrite")
    replay = output.command("replay", db, *(("--from", f"day:{day}") if day else ()))
    departs = f", which first departs from the baseline on day {day}" if day else ""
    return [
        f"See {name if len(results) > 1 else 'it'} in this campaign{departs}:",
        *(f"  {line}" for line in shells.in_turn(run, replay)),
    ]


def _what_it_needs(result: "CheckResult") -> str:
    if result.more_runs is None:
        return "The figure lies right on the edge, so more runs may never decide it; move the edge."
    how = "write the baseline with" if result.kind == "drift" else "pass"
    total = result.runs + result.more_runs
    if total > _MOST_RUNS[result.kind]:
        return f"It would take about {result.more_runs:,} more runs, which is too many to play."
    return f"It would take about {result.more_runs:,} more runs: {how} --runs {total}."


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&~#@]|\b_|_\b)", r"\\\1", output.safe(text))
