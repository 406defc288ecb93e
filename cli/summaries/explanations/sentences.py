"""The few plain sentences that an explanation opens with."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from forklore import sim
from forklore.cli.summaries import grids
from forklore.cli.summaries.explanations.streams import (
    Stream,
    is_fought_over,
    largest_first,
    streams_of,
)
from forklore.cli.summaries.words import Words, capital, figure, plain
from forklore.cli.terminal.output import number
from forklore.sim.analysis.explanations.moves import readable
from forklore.sim.engine.core.story import listed
from forklore.sim.systems.followed import RESET
from forklore.sim.systems.mechanics.mutation.state import mutants, mutation

if TYPE_CHECKING:
    from forklore.sim.analysis.explanations.levers import Lever
    from forklore.sim.analysis.explanations.profile.profile import Check

_STREAMS, _LEVERS, _NAMED = 3, 2, 3
_WORTH_NAMING = 0.1


def opening(found: "sim.Explanation", words: Words) -> list[str]:
    return [
        _outcome(found, words),
        *(_stream(words, one) for one in islice(_one_of_each(found), _STREAMS)),
        *_checks(found, words),
        *_levers(found, words),
        *_never(found.never),
    ]


def share(part: float) -> str:
    part = round(part, 9)  # a whole that was added up in another order is still all
    return figure(part, is_chance=True) if not 0.01 <= part <= 0.99 else f"{part:.0%}"


def _outcome(found: "sim.Explanation", words: Words) -> str:
    name, summary = words.metric_name(found.metric), found.simulation.metrics[found.metric]
    if summary is None:
        return f"{name} has a value in no run."
    mean, interval = words.summary(found.metric, summary)
    is_constant = summary.min == summary.max
    if found.metric in words.chances:
        subject = (
            f"The game is {found.metric}" if found.metric in ("won", "lost") else f"“{name}” holds"
        )
        if is_constant:
            return f"{subject} in {'every' if summary.min else 'no'} run."
        return f"{subject} in {mean} of the runs ({interval})."
    if is_constant:
        return f"“{name}” is {mean} in every run{' that gives it a value' * (summary.share < 1)}."
    usual = f"from {figure(summary.p5)} to {figure(summary.p95)}"
    if rate := grids.pooled(summary):
        pooled = f"{figure(rate.mean)} pooled ({' to '.join(map(figure, rate.ci))})"
        return f"“{name}” is {pooled}, {mean} in the mean run, and {usual} in nine runs out of ten."
    average = "in the mean run" if summary.unpooled else "on average"
    return f"“{name}” is {mean} {average} ({interval}), and {usual} in nine runs out of ten."


def _one_of_each(found: "sim.Explanation") -> Iterator[Stream]:
    """A counter may come once for each side, but trackers or powers of one family only once."""
    told = set()
    for stream in streams_of(found):
        family = stream.flows[0].counter.rpartition(".")[2], stream.side
        if family not in told:
            told.add(family)
            yield stream


def _stream(words: Words, stream: Stream) -> str:
    side = words.group(stream.side)
    if is_fought_over(stream):
        takers = largest_first((words.group(one.by), one.lost) for one in stream.from_foes)
        (first, most), *others = _leading(takers, stream.lost)
        lost = f"the {number(stream.lost, 3)} {stream.label} lost by {side} in a run"
        rest = [f"{name} for {share(amount / stream.lost)}" for name, amount in others]
        return f"{listed([f'{first} accounts for {share(most / stream.lost)} of {lost}', *rest])}."
    parts = []
    for verb, total, amounts in (
        ("gained", stream.gained, [one.gained for one in stream.flows]),
        ("lost", stream.lost, [one.lost for one in stream.flows]),
    ):
        calls = largest_first(zip((_call(one.path) for one in stream.flows), amounts, strict=True))
        parts += [f"{number(total, 3)} {verb} ({_shares(calls, total)})"] if total else []
    whose = f"{side}, {stream.label}" if stream.side else capital(stream.label)
    net = round(stream.gained - stream.lost, 9)
    left = f", so it ends {number(abs(net), 3)} {'higher' if net > 0 else 'lower'}"
    return f"{whose}, in a run: {' and '.join(parts)}{left * bool(net and parts[1:])}."


def _call(path: str) -> str:
    return link_name(path.rpartition("/")[2])


def link_name(link: str) -> str:
    """An action goes by its key, and a rule by its name in words."""
    if link == RESET:
        return "the daily reset"
    return f"the rule “{readable(link)}”" if "." in link else link or "the schedule"


def _shares(amounts: Sequence[tuple[str, float]], total: float) -> str:
    return listed([f"{share(one / total)} in {name}" for name, one in _leading(amounts, total)])


def _leading(amounts: Sequence[tuple[str, float]], total: float) -> list[tuple[str, float]]:
    return [amounts[0], *(one for one in amounts[1:_NAMED] if one[1] >= _WORTH_NAMING * total)]


def power_over(found: "sim.Explanation", check: "Check") -> str:
    """Whether one of the character's own powers helps or hinders it."""
    rules = found.world.rules
    held = mutants.all(rules)[check.who].powers if check.who and mutation.is_on(rules) else ()
    powers = [mutation.settings(rules).powers[key] for key in held]
    helps, hinders = ([getattr(one, how) for one in powers] for how in ("helps", "hinders"))
    return "hinders" if check.stat in hinders else "helps" if check.stat in helps else ""


def _checks(found: "sim.Explanation", words: Words) -> Iterator[str]:
    if not found.checks:
        return
    worst = max(found.checks, key=_failures)
    if _failures(worst):
        failing = (
            f"{share(_failures(worst) / worst.per_run)} of {number(worst.per_run, 3)} in a run"
        )
        whose = f"{words.group(worst.who)}'s {plain(worst.stat)}"
        why = ", which their power hinders" * (power_over(found, worst) == "hinders")
        yield f"The check that fails most is {whose}{why}: {failing}."


def _failures(check: "Check") -> float:
    return check.per_run * (1 - (check.succeeded or 0))


def step_of(lever: "Lever") -> str:
    """A formula that reads other names is too long to say twice."""
    if lever.added and re.search(r"[^\W\d]{3}", str(lever.from_)):
        return f"{'up' if lever.added > 0 else 'down'} by 1"
    return f"from {lever.from_} to {lever.to}"


def _levers(found: "sim.Explanation", words: Words) -> Iterator[str]:
    """Only what can be told from zero is named."""
    best = {one.setting: one for one in reversed(found.levers) if one.clear}
    for one in sorted(best.values(), key=lambda one: -abs(one.delta))[:_LEVERS]:
        worth = words.shift(found.metric, one.delta)
        yield f"Moving “{one.label}” {step_of(one)} is worth {worth}."
    if found.levers and not best:
        yield "One step of any single number cannot be told from no change."
    for rule in islice((one for one in found.rules if one.clear), 1):
        yield f"Turning off “{rule.label}” is worth {words.shift(found.metric, rule.delta)}."


def _never(names: Sequence[str]) -> Iterator[str]:
    if len(names) > _NAMED:
        yield f"No run reaches {len(names)} of its actions, rules, options and rows."
    elif names:
        yield f"No run reaches {listed(list(names))}."
