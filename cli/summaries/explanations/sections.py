"""An explanation's tables, each cut to what can be read."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from forklore import sim
from forklore.cli.summaries.explanations.sentences import link_name, power_over, share
from forklore.cli.summaries.explanations.streams import (
    Stream,
    is_fought_over,
    largest_first,
    streams_of,
)
from forklore.cli.summaries.grids import Grid, averaged
from forklore.cli.summaries.words import Words, capital, change, figure, plain
from forklore.cli.terminal.output import brief, number

if TYPE_CHECKING:
    from forklore.sim.analysis.explanations.levers import Lever, Measured
    from forklore.sim.analysis.explanations.profile.profile import Attempts, Call, Moved
    from forklore.sim.analysis.explanations.profile.signs import Sign

_DOERS, _PARTS, _LINKS = 3, 3, 3
_FORMULA = 24
"""The most letters of one that a table shows."""


class Section(NamedTuple):
    """`depths` say how far each row lies within those above it. The `lines` follow the table."""

    title: str
    grid: Grid | None
    lines: Sequence[str] = ()
    depths: Sequence[int] = ()


def sections(found: "sim.Explanation", words: Words, most: int) -> dict[str, Section]:
    """Those that have anything to say, by the keys of the JSON. None has many more than `most` rows."""
    every = {
        "actions": _actions(found, words, 2 * most),
        "checks": _checks(found, words, most),
        "flows": _flows(found, words, most * 2 // 3),
        "levers": _levers(found, words, most),
        "rules": _rules(found, words, most),
        "signs": _signs(found, words, most // 2),
        "never": _never(found.never, most),
    }
    return {key: one for key, one in every.items() if one.lines or (one.grid and one.grid.rows)}


def _more(count: int, what: str) -> list[str]:
    return [f"Left out here: {count:,} {what}."] * (count > 0)


def _actions(found: "sim.Explanation", words: Words, most: int) -> Section:
    calls: dict[tuple[str, ...], list[Call]] = defaultdict(list)
    for call in found.actions:
        calls[tuple(call.path.split("/"))].append(call)
    times = {path: sum(one.per_run for one in some) for path, some in calls.items()}
    shown: set[tuple[str, ...]] = set()
    # A rare call near the top says more about a game than a common one deep within another.
    for path in sorted(calls, key=lambda path: -times[path] / 3 ** len(path)):
        if len(shown) < most:
            shown |= {path[:length] for length in range(1, len(path) + 1)}

    def order(path: tuple[str, ...]) -> list[tuple[float, str]]:
        return [(-times.get(path[: at + 1], 0), link) for at, link in enumerate(path)]

    paths = sorted(shown, key=order)
    rows = [
        (link_name(path[-1]), *_tried(calls.get(path, [])), _doers(calls.get(path, []), words))
        for path in paths
    ]
    grid = Grid(("call", "a run", "succeeds", "who"), rows)
    rest = _more(len(calls.keys() - shown), "rarer or deeper calls")
    return Section("Who does what", grid, rest, [len(path) - 1 for path in paths])


def _tried(some: Sequence["Attempts"]) -> tuple[str, str]:
    """What never fails has no share."""
    judged = [(one.per_run, one.succeeded) for one in some if one.succeeded is not None]
    times = number(sum(one.per_run for one in some), 3) if some else ""
    if all(succeeded == 1 for _, succeeded in judged):
        return times, ""
    return times, share(sum(n * one for n, one in judged) / sum(n for n, _ in judged))


def _doers(calls: Sequence["Call"], words: Words) -> str:
    doers = sorted((one for one in calls if one.who), key=lambda one: -one.per_run)
    if len(calls) == 1:
        return words.group(calls[0].who)
    named = doers if len(doers) == _DOERS + 1 else doers[:_DOERS]
    told = [f"{words.group(one.who)} {' at '.join(filter(None, _tried([one])))}" for one in named]
    return ", ".join(told + [f"{len(doers) - _DOERS} more"] * (len(doers) > len(named)))


def _checks(found: "sim.Explanation", words: Words, most: int) -> Section:
    worst = sorted(found.checks, key=lambda one: -one.per_run * (1 - (one.succeeded or 0)))
    rows = [
        (
            f"{words.group(one.who)}: {plain(one.stat)}",
            number(one.per_run, 3),
            share(one.succeeded or 0),
            power_over(found, one),
        )
        for one in worst[: most // 2]
    ]
    return Section(
        "The checks that fail most", Grid(("check", "a run", "succeeds", "their power"), rows)
    )


def stream_name(stream: Stream, words: Words) -> str:
    return f"{words.group(stream.side)}: {stream.label}" if stream.side else capital(stream.label)


def parts_of(stream: Stream, words: Words) -> list[tuple[str, float, float]]:
    """Who or what moves it, and what is gained and lost so. The largest come first."""
    is_deep = any(flow.path.count("/") >= _LINKS for flow in stream.flows)
    if is_deep and is_fought_over(stream):
        names = [f"by {words.group(one.by)}" if one.by else "by nobody" for one in stream.sources]
        return _added_up(names, stream.sources)
    paths = [flow.path.split("/") for flow in stream.flows]
    names = [
        "…/" * (len(path) > _LINKS) + "/".join(map(link_name, path[-_LINKS:])) for path in paths
    ]
    by_whom = [
        f"{name} ({words.group(flow.who)})" if flow.who else name
        for name, flow in zip(names, stream.flows, strict=True)
    ]
    is_telling = len(set(names)) < len(set(by_whom)) <= _PARTS + 1
    return _added_up(by_whom if is_telling else names, stream.flows)


def _added_up(names: Sequence[str], moves: Sequence["Moved"]) -> list[tuple[str, float, float]]:
    gained, lost = (
        dict(largest_first(zip(names, (getattr(one, how) for one in moves), strict=True)))
        for how in ("gained", "lost")
    )
    parts = [(name, gained.get(name, 0), lost.get(name, 0)) for name in gained | lost]
    return sorted(parts, key=lambda one: -one[1] - one[2])


def _flows(found: "sim.Explanation", words: Words, most: int) -> Section:
    streams, rows, depths = streams_of(found), [], []
    for stream in streams[:most]:
        parts = parts_of(stream, words)
        if len(rest := parts[_PARTS:]) > 1:
            _, gained, lost = zip(*rest, strict=True)
            parts[_PARTS:] = [(f"{len(rest)} others", sum(gained), sum(lost))]
        for name, *amounts in [(stream_name(stream, words), stream.gained, stream.lost), *parts]:
            rows.append((name, *(number(one, 3) if one else "" for one in amounts)))
        depths += [0, *[1] * len(parts)]
    grid = Grid(("in a run", "gained", "lost"), rows)
    return Section(
        "What is gained and lost", grid, _more(len(streams) - most, "more counters"), depths
    )


def clear_levers(found: "sim.Explanation") -> dict[str, list["Lever"]]:
    """Both steps of each setting of which either can be told from zero, the largest first."""
    clear = dict.fromkeys(one.setting for one in found.levers if one.clear)
    return {setting: [one for one in found.levers if one.setting == setting] for setting in clear}


def _worth(found: "sim.Explanation", words: Words) -> Callable[["Measured"], str]:
    is_chance = found.metric in words.chances

    def worth(one: "Measured") -> str:
        delta, low, high = (change(value, is_chance) for value in (one.delta, *one.ci))
        return f"{delta} ({low} to {high})" if one.clear else "not told from 0"

    return worth


def _unit(found: "sim.Explanation", words: Words) -> str:
    name = averaged(f"“{words.metric_name(found.metric)}”", found)
    return f"{name}, in points" if found.metric in words.chances else name


def _unclear(tried: Sequence["Measured"], count: int, what: str, is_chance: bool) -> Iterator[str]:
    if count:
        most = max(abs(end) for one in tried for end in one.ci)
        size = f"{change(most, is_chance).lstrip('+')}{' points' * is_chance}"
        yield f"{count:,} {what}{'s' * (count > 1)} cannot be told from zero, and may be worth up to {size}."


def _levers(found: "sim.Explanation", words: Words, most: int) -> Section:
    clear, worth, rows = clear_levers(found), _worth(found, words), []
    for setting, steps in list(clear.items())[:most]:
        now = str(steps[0].from_)
        short = brief(now, _FORMULA)
        moves = [
            f"{str(one.to).replace(now, now if short == now else '...')}: {worth(one)}"
            for one in steps
        ]
        rows.append((setting, short, *moves, "")[:4])
    others = [one for one in found.levers if one.setting not in clear]
    count, is_chance = len({one.setting for one in others}), found.metric in words.chances
    lines = [
        *_more(len(clear) - most, "numbers that matter less"),
        *_unclear(others, count, "other number" if clear else "number", is_chance),
    ]
    grid = Grid(("setting", "now", "the larger step", "the other way"), rows)
    return Section(f"What one step of a number does to {_unit(found, words)}", grid, lines)


def _rules(found: "sim.Explanation", words: Words, most: int) -> Section:
    clear, others = ([one for one in found.rules if one.clear == is_so] for is_so in (True, False))
    rows = [(one.name, _worth(found, words)(one)) for one in clear[:most]]
    lines = [
        *_more(len(clear) - most, "rules that matter less"),
        *_unclear(
            others, len(others), "other rule" if clear else "rule", found.metric in words.chances
        ),
    ]
    title = f"What turning a rule off does to {_unit(found, words)}"
    return Section(title, Grid(("rule", "turned off"), rows), lines)


def sign_rows(signs: Sequence["Sign"], words: Words, most: int) -> list[tuple[str, ...]]:
    # One of each sort, whoever's it is, so that the plainest does not fill the table.
    sorts = {one.label.rpartition(": ")[2]: one for one in reversed(signs)}
    # Those with the very same figures are one thing under several names.
    firsts = {(one.high, one.low): one for one in reversed(signs)}
    shown = [one for one in signs if one in sorts.values() and one in firsts.values()][:most]
    return [
        (
            capital(one.label),
            *(
                words.amount(one.name, mean) if one.name in words.chances else number(mean, 3)
                for mean in (one.high, one.low)
            ),
        )
        for one in shown
    ]


def _signs(found: "sim.Explanation", words: Words, most: int) -> Section:
    name, above = words.metric_name(found.metric), figure(found.above or 0)
    ends = ("yes", "no") if found.metric in words.chances else (f"over {above}", f"{above} or less")
    rows = sign_rows(found.signs, words, most)
    caution = "These are signs, and no causes: each may as well follow from how the run went."
    grid = Grid(("in a run", *(f"{name}: {end}" for end in ends)), rows)
    return Section("What else differs between the runs", grid, [caution] * bool(rows))


def _never(names: Sequence[str], most: int) -> Section:
    """Those with one parent share a line."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in names:
        parent, _, key = name.rpartition(".")
        groups[parent].append(key)
    lines = [
        f"{parent}: {', '.join(keys[:most])}" + f" and {len(keys) - most} more" * (len(keys) > most)
        for parent, keys in list(groups.items())[:most]
    ]
    hidden = sum(map(len, list(groups.values())[most:]))
    return Section("What no run reached", None, lines + _more(hidden, "more"))
