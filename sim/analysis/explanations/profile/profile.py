"""A batch's runs as a tree of calls, with what each call does to the counters."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from math import sqrt
from typing import Any, Literal, TypeVar

import numpy as np
from attrs import field, frozen

from forklore.sim.analysis.batches.engines import CHECKED_RUNS, compiles
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.moves import readable
from forklore.sim.analysis.explanations.profile.cells import Chain, Floats, Link, What, variance
from forklore.sim.analysis.explanations.profile.never import never_reached
from forklore.sim.analysis.explanations.profile.playing import Plan, Totals, counting, totalled
from forklore.sim.analysis.explanations.profile.signs import Sign, Split
from forklore.sim.engine.chance import luck
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.followed import flow_labels

K = TypeVar("K", bound=Hashable)

_CHUNK, _COMPILED_CHUNK, _FEWEST_COMPILED, _CHUNKS = 20, 50_000, 5000, 8


@frozen(kw_only=True)
class Attempts:
    """How often a kind of character tries something. If it has no outcome, `succeeded` is None."""

    who: str | None
    per_run: float
    succeeded: float | None


@frozen(kw_only=True)
class Call(Attempts):
    path: str


@frozen(kw_only=True)
class Check(Attempts):
    stat: str


@frozen(kw_only=True)
class Moved:
    """What a counter `of` a kind of character gains and loses in a run. `label` is it in words.

    `errors` are at least the standard errors of those two means.
    """

    counter: str
    label: str
    of: str | None
    gained: float
    lost: float
    errors: tuple[float, float] = field(repr=False, metadata={"json": False})


@frozen(kw_only=True)
class Flow(Moved):
    """In the last call of `path`, which is `who`'s."""

    who: str | None
    path: str


@frozen(kw_only=True)
class Source(Moved):
    """`by` is the last in its path to act who is of another kind than its owner, if anyone is."""

    by: str | None


@frozen(kw_only=True)
class Profile:
    """Its figures are means over the `runs`. `options` has how often each is taken."""

    runs: int
    actions: tuple[Call, ...]
    checks: tuple[Check, ...]
    options: dict[str, float]
    flows: tuple[Flow, ...]
    sources: tuple[Source, ...]
    signs: tuple[Sign, ...]
    never: tuple[str, ...]
    engine: Literal["compiled", "python"]
    notes: tuple[str, ...] = ()


def profile(
    start: StartingPoint, runs: int, options: BatchOptions, split: Split | None = None
) -> Profile:
    """Of the first runs of `simulate` with these options. It has signs only if they are `split`.

    Call it inside `with options.workers`.
    """
    plan = Plan(
        start, luck.checked_seed(start.seed if options.seed is None else options.seed), split
    )
    is_compiled, notes = _compiles(plan, options.engine)
    size = min(max(runs // _CHUNKS, _FEWEST_COMPILED), _COMPILED_CHUNK) if is_compiled else _CHUNK
    totals = Totals()
    for part in options.workers.in_parts(partial(totalled, plan, is_compiled), runs, size):
        totals.merge(part)
        options.on_progress(totals.runs, runs)
    rules = Rulebook.of(start.game(0).world if start.logged else start.world)
    labels, sums = flow_labels(rules), partial(_summed, totals)
    flows = sums(What.FLOW, lambda chain: (*chain[-1][1:], _doer(chain[:-1]), _path(chain[:-1])))
    sources = sums(What.FLOW, lambda chain: (*chain[-1][1:], _cause(chain)))
    return Profile(
        runs=runs,
        actions=tuple(
            Call(path="/".join(path), **_attempts(who, one))
            for (path, who), one in sums(What.CALL, lambda chain: (_path(chain), _doer(chain)))
        ),
        checks=tuple(
            Check(stat=stat, **_attempts(who, one))
            for (who, stat), one in sums(What.CHECK, lambda chain: (_doer(chain), chain[0].name))
        ),
        options={name: one[0][0] for name, one in sums(What.OPTION, lambda chain: chain[0].name)},
        flows=tuple(
            Flow(who=who or None, path="/".join(path), **_moved(name, labels[name], of, one))
            for (name, of, who, path), one in flows
        ),
        sources=tuple(
            Source(by=by or None, **_moved(name, labels[name], of, one))
            for (name, of, by), one in sources
        ),
        signs=totals.ends.signs(partial(_named, labels, start)),
        never=never_reached(rules, {chain[-1] for chain in totals.sums}),
        engine="compiled" if is_compiled else "python",
        notes=notes,
    )


def _compiles(plan: Plan, engine: str) -> tuple[bool, tuple[str, ...]]:
    """With a note, if the engines differ on the first few runs."""
    if not compiles(engine, plan.start.world, counting):
        return False, ()
    quick, true = (totalled(plan, one, 0, CHECKED_RUNS).sums for one in (True, False))
    for chain in sorted({*quick, *true}):
        if not np.array_equal(quick[chain], true[chain]):
            return False, (
                f"The compiled rules counted {'/'.join(_path(chain))} otherwise than the interpreter, "
                "which played them instead. That is a fault in Forklore: please report it.",
            )
    return True, ()


def _summed(
    totals: Totals, what: What, key_of: Callable[[Chain], K]
) -> Iterator[tuple[K, list[list[float]]]]:
    """In the order of the keys: the means of the amounts, and the sums of their errors."""
    found: dict[Any, Floats] = defaultdict(lambda: np.zeros((2, 3)))
    for chain in sorted(chain for chain in totals.sums if chain[-1].what == what):
        sums = totals.sums[chain]
        found[key_of(chain)] += sums[0], np.sqrt(variance(sums, totals.runs))
    scale = np.array([[totals.runs], [sqrt(totals.runs)]])
    return ((key, (found[key] / scale).tolist()) for key in sorted(found))


def _path(chain: Chain) -> tuple[str, ...]:
    return tuple(link.name for link in chain)


def _doer(chain: Chain) -> str:
    return chain[-1].whose if chain else ""


def _cause(chain: Chain) -> str:
    *calls, flow = chain
    doers = [link.whose for link in reversed(calls) if link.whose]
    return next((who for who in doers if who != flow.whose), doers[0] if doers else "")


def _attempts(who: str, figures: list[list[float]]) -> dict[str, Any]:
    times, successes, failures = figures[0]
    succeeded = successes / (successes + failures) if successes or failures else None
    return {"who": who or None, "per_run": times, "succeeded": succeeded}


def _moved(counter: str, label: str, of: str, figures: list[list[float]]) -> dict[str, Any]:
    (gained, lost, _), errors = figures
    named = {"counter": counter, "label": label, "of": of or None}
    return {**named, "gained": gained, "lost": lost, "errors": tuple(errors[:2])}


def _named(
    labels: dict[str, str], start: StartingPoint, key: Link | str, which: int
) -> tuple[str, str]:
    """A sign's dotted name, and its words."""
    if isinstance(key, str):
        return key, readable(key) + " (mean run)" * bool(start.average_of(key))
    what, name, whose = key
    if what == What.ROW:
        return f"tables.{name}.entries.{whose}", f"row {whose} of {readable(name)} comes up"
    if what == What.OPTION:
        return name, f"{readable(name.rpartition('.')[2])} is chosen"
    if what == What.FLOW:
        words, how = labels[name], ("gained", "lost")[which]
    else:
        words = readable(name) + " check" * (what == What.CHECK)
        how = ("played", "succeeded", "failed")[which]
        name = name if "." in name else f"{'checks' if what == What.CHECK else 'actions'}.{name}"
    owner = [f"characters.{whose}"] * bool(whose)
    return ".".join([*owner, name, how]), f"{readable(whose)}: " * bool(whose) + f"{words} {how}"
