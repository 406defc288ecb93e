"""How far one rare outcome could move a metric, estimated from the numbers in the scripts.

It asks what each line can assign, and never how likely that is: the runs tell whether it came up.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, reduce
from itertools import product
from math import ceil, copysign, inf, log
from typing import Any, NamedTuple, Self, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.engines import CHECKED_RUNS
from forklore.sim.analysis.batches.interpreted import TrialRun, trial_run
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.jackpots.assignments import (
    Assignment,
    Assignments,
    at_hand_key,
    counter_key,
    holding_key,
    local_key,
    result_key,
)
from forklore.sim.dice.arithmetic import EXACTLY, OPERATORS
from forklore.sim.dice.syntax import (
    COUNTS,
    MAX_NUMBER,
    Call,
    Chain,
    Group,
    If,
    Modifier,
    Name,
    Node,
    Number,
    Pool,
    walk,
)
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import CARD, PERSON, Fact
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.loading.measures.quotients import parts_of
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.characters import characters
from forklore.sim.systems.blocks.counters import counters
from forklore.sim.systems.blocks.counters.state import each_counter
from forklore.sim.systems.blocks.decks import decks
from forklore.sim.systems.blocks.rules.conditions.state import conditions_in

_LIST = 10
"""Members, in a list whose length is not written."""
_MOST_PASSES = 40
_FARTHER = 20
"""A line is itself the jackpot unless what it reads can make it so many times larger."""
_EXPLODING = ("!", "!!")
_RAREST_EXPLOSION = 1e-9


class Range(NamedTuple):
    """`falls` and `rises` name the lines that do most to each end."""

    low: float
    high: float
    falls: str = ""
    rises: str = ""

    @property
    def size(self) -> float:
        return max(-self.low, self.high)


class Jackpot(NamedTuple):
    """`size` is negative for a loss. Of a pooled rate, each term's `pulls` are its own size, and
    how many times over its mean bottom grows.
    """

    size: float
    description: str
    pulls: tuple[tuple[float, float], ...] = ()

    def move(self, chance: float) -> float:
        """What it adds to the average, if it comes so often."""
        return sum(
            chance * size / bottom if (bottom := 1 + chance * growth) > 0 else copysign(inf, size)
            for size, growth in self.pulls or [(self.size, 0)]
        )

    def dilution(self, chance: float) -> float:
        """By how many times it then outweighs the ordinary runs, and so their error."""
        return 1 + chance * max(0, min((growth for _, growth in self.pulls), default=0))

    @classmethod
    def of(cls, size: float, moved: str, by: float, where: str) -> Self:
        amount = f"{by:+,.0f}" if abs(by) >= 100 else f"{by:+.3g}"
        return cls(size, f"an outcome that may move {moved} by {amount}, {where}")


_Known: TypeAlias = Mapping[object, Range]
"""The ranges of a roll's names, a selection's member, or what is being assigned to."""

_ZERO, _YES_OR_NO = Range(0, 0), Range(0, 1)


class Ranges:
    """Each number starts from its range at the end of a few runs, and gets the largest assignment."""

    def __init__(self, start: StartingPoint, batch_seed: int) -> None:
        self._start, self._batch_seed = start, batch_seed
        self._rules = rules = Rulebook.of(start.world)
        self._metrics = {fold(name): one for name, one in rules.top_level.metrics.items()}
        self._counters = {counter_key(key): one for key, one in each_counter(rules).items()}
        self._assignments = Assignments(rules)
        self._ranges: dict[tuple[str, bool], Range] = {}

    def jackpots(self, metric: str) -> list[Jackpot]:
        """The largest gain and the largest loss, where the rules have any."""
        fact = self._rules.names.fact(None, fold(metric))
        if not fact or not (fold(metric) in self._metrics or counter_key(metric) in self._counters):
            return []
        moves = _moves(*(self._read(fact, is_usual) for is_usual in (True, False)))
        # A quotient's size is only a bound, as the bottom may grow too. Its top's can be told.
        of_the_top = parts[0] if len(parts := self.of_parts(metric)) == 2 else []
        jackpots = []
        for size, line in moves:
            tops = (by for by, at in of_the_top if at == line and by * size > 0)
            moved, by = (parts_of(metric)[0], top) if (top := next(tops, 0)) else (metric, size)
            jackpots.append(Jackpot.of(size, moved, by, f"at {line or f'metrics.{metric}'}"))
        return jackpots

    def of_parts(self, metric: str) -> list[list[tuple[float, str]]]:
        """The largest gain and loss, and their lines, of each top and bottom of a quotient."""
        place = f"metrics.{metric}"
        return [
            _moves(*(self._of(part, place, {}, is_usual) for is_usual in (True, False)))
            for term in self._rules.metrics.quotients.get(metric, ())
            for part in term
        ]

    @cached_property
    def _trials(self) -> list[TrialRun]:
        return [trial_run(self._start, self._batch_seed, run) for run in range(CHECKED_RUNS)]

    @cached_property
    def _event_fields(self) -> dict[str, Range]:
        """What the numbers of events were in a few runs, by the key of `event.FIELD` in a rule."""
        seen: dict[str, Range] = {}
        for event in (event for run in self._trials for event in run.events):
            for name in event.__struct_fields__:
                if isinstance(value := getattr(event, name), int):
                    key, one = f"{event.event_type} event.{name}", Range(value, value)
                    seen[key] = _spanning([seen.get(key, one), one])
        return seen

    def _read(self, fact: Fact, is_usual: bool) -> Range:
        name, key = fold(fact.name), counter_key(fact.name)
        if not fact.of and (metric := self._metrics.get(name)):
            if (name, is_usual) not in self._ranges:
                found = self._of(metric.form, metric.place, {}, is_usual)
                self._ranges[name, is_usual] = _named(found, metric.place)
            return self._ranges[name, is_usual]
        seen = sorted(self._seen(fact)) or [0.0]
        if is_usual and fact.of == CARD:
            seen = [seen[len(seen) // 2]]
        usual = Range(seen[0], seen[-1])
        if is_usual:
            return usual
        if fact.of != CARD and key in self._counters:
            # A total over characters moves as far as one of them does.
            before, after = self._counter(key), self._assigned(key)
            return _sum(
                usual, after._replace(low=after.low - before.low, high=after.high - before.high)
            )
        if fact.of != PERSON:
            return usual
        condition, _, part = fact.name.partition(".")
        if condition in conditions_in(self._rules):
            given = self._assigned(holding_key(condition, part)) if part else _YES_OR_NO
            return _spanning([usual, given])
        return _spanning([usual, self._anyones(fact.name, with_conditions=True)])

    def _anyones(self, stat: str, with_conditions: bool) -> Range:
        kinds = characters.settings(self._rules).values()
        found = _spanning([self._stat(one.stats.get(stat)) for one in kinds] or [_ZERO])
        for key, one in conditions_in(self._rules).items() if with_conditions else ():
            if isinstance(added := one.stats.get(stat), int):
                way = Range(min(added, 0), max(added, 0))
                found = _sum(found, _named(way, f"conditions.{key}.stats.{stat}"))
        return found

    def _stat(self, stat: object) -> Range:
        if isinstance(stat, Formula):
            if (key := (stat.place, False)) not in self._ranges:
                self._ranges[key] = _ZERO  # those of two kinds may read each other
                self._ranges[key] = _named(self._of(stat.form, stat.place, {}), stat.place)
            return self._ranges[key]
        return Range(stat, stat) if isinstance(stat, int) else _ZERO

    def _seen(self, fact: Fact) -> Iterator[float]:
        packs = decks.settings(self._rules).items()
        cards = [f"{key}/{card}" for key, deck in packs for card in deck.cards.ids]
        for world, _ in self._trials:
            owners: Iterable[Any] = characters.state(world) if fact.of == PERSON else cards
            for owner in ((one,) for one in owners) if fact.of else [()]:
                with suppress(ForkloreError, TypeError, ValueError):  # it has none, or is no number
                    yield float(fact.read(world, *owner))
        if fact.of == CARD:
            yield from (0.0, 13.0) * (fact.name == "rank")

    def _counter(self, key: str) -> Range:
        values = (
            value
            for world, _ in self._trials
            for name, held in counters.state(world).items()
            if counter_key(name) == key
            for value in held.values()
        )
        return _spanning([Range(value, value) for value in values] or [_ZERO])

    def _assigned(self, key: str) -> Range:
        """In a circle of assignments, each is taken once."""
        if (key, False) in self._ranges:
            return self._ranges[key, False]
        counter, assignments = self._counters.get(key), self._assignments.get(key, [])
        first = [self._counter(key)] if counter else []
        self._ranges[key, False] = _spanning(first or [_ZERO])
        fresh = [one for one in assignments if not (one.adds or _reads(self._rules, one, key))]
        first += [_named(self._of(one.value, one.script, {}), one.line) for one in fresh]
        self._ranges[key, False] = base = _spanning(first or [_ZERO])
        # What is set anew in each pass of a loop does not pile up over them.
        anew = {loop.at for one in fresh for loop in one.loops}
        anew |= {"days"} if not counter or counter.reset else set()
        found = _spanning(
            [
                base,
                *(
                    self._accumulated(one, key, base, anew)
                    for one in assignments
                    if one not in fresh
                ),
            ]
        )
        for limit, sign in ((counter.min, "max"), (counter.max, "min")) if counter else ():
            if limit:
                found = _operated(sign, found, self._of(limit.form, limit.place, {}))
        self._ranges[key, False] = found = _spanning([found, *first[: bool(counter)]])
        return found

    def _accumulated(
        self, assignment: Assignment, key: str, base: Range, anew: set[int | str]
    ) -> Range:
        times = 1.0
        for loop in {one.at: one for one in assignment.loops}.values():
            if loop.at not in anew:
                times *= max(1, self._of(loop.times, assignment.script, {}).high)
        if not _reads(self._rules, assignment, key):
            # Only one of the passes is taken to be out of the ordinary.
            once, usual = (
                self._of(assignment.value, assignment.script, {}, one) for one in (False, True)
            )
            keys = (_key(self._rules, node, assignment.script) for node in walk(assignment.value))
            reads_counters = set(filter(None, keys)) <= self._counters.keys()
            if reads_counters and usual.size * _FARTHER >= once.size:
                once = once._replace(falls=assignment.line, rises=assignment.line)
            more = Range(usual.low * (times - 1), usual.high * (times - 1))
            return _named(_sum(base, _sum(once, more)), assignment.line)
        now, passes = base, min(int(times), _MOST_PASSES)
        for _ in range(passes):
            value = self._of(assignment.value, assignment.script, {key: now})
            now = _sum(now, value) if assignment.adds else value
        ends = zip(base[:2], now[:2], strict=True)
        low, high = (was + (end - was) * times / passes for was, end in ends)
        return Range(low, high, assignment.line, assignment.line)

    def _length(self, source: Node, members: Range) -> float:
        match source:
            case form.Span():
                return members.high - members.low + 1
            case form.ListOf(_, listed):
                return len(listed)
            case form.Select(_, _, within):
                return self._length(within, members)
            case form.Read(_, fact, None):
                worlds = [self._rules.start, *(run.world for run in self._trials)]
                return max(len(fact.read(world)) for world in worlds)
        return _LIST

    def _of(self, node: Node, place: str, known: _Known, is_usual: bool = False) -> Range:
        """With `is_usual`, as in an ordinary run: nothing more is written, and no odd test holds."""

        def of(part: Node, more: _Known = known) -> Range:
            return self._of(part, place, more, is_usual)

        if (key := _key(self._rules, node, place)) in known:
            return known[key]
        match node:
            case Name():
                return known[node]
            case form.Read(_, fact):
                return self._read(fact, is_usual)
            case form.StatRoll(_, form.Read() as stat) | form.UnrolledStat(_, stat):
                return self._anyones(stat.fact.name, with_conditions=not is_usual)
            case form.Local() | form.AtHand() | form.Invoke() if key in self._assignments:
                return self._assigned(str(key))
            case form.DiceRoll(_, template, holes) | form.Unrolled(_, template, holes):
                return of(template.tree, dict(zip(template.names, map(of, holes), strict=True)))
            case Chain(first, rest):
                left = of(first)
                for sign, part in rest:
                    # What a rare outcome does to a divisor is not followed.
                    is_divisor = sign in ("/", EXACTLY) and not form.has_effects(part)
                    right = self._of(part, place, known, is_usual or is_divisor)
                    left = _operated(sign, left, right, is_usual)
                return left
            case form.Select(_, how, source, member, _, score) if how != "any":
                each = members = of(source)
                if score and how in ("sum", "max", "min"):
                    each = of(score, {**known, local_key(place, member.name): each})
                length = Range(0, self._length(source, members))
                return {"count": length, "sum": _operated("*", each, length)}.get(how, each)
        is_of_event = isinstance(node, form.AtHand) and node.name.startswith("event.")
        return (is_of_event and self._event_fields.get(str(key))) or _of_parts(node, of, is_usual)


def _moves(usual: Range, rare: Range) -> list[tuple[float, str]]:
    """How far each end may go beyond its usual one, and the line that takes it there."""
    ends = (rare.low - usual.low, rare.falls), (rare.high - usual.high, rare.rises)
    return [(size, line) for size, line in ends if size]


def _of_parts(node: Node, of: Callable[[Node], Range], is_usual: bool) -> Range:
    """What needs nothing of the world but through its parts."""
    match node:
        case Number(value):
            return Range(float(value), float(value))
        case Pool(size, faces, modifiers):
            die = of(faces) if isinstance(faces, Node) else Range(faces[0], faces[-1])
            tame = (one for one in modifiers if one.kind not in _EXPLODING)
            return _pool(of(size), die, tame if is_usual else modifiers)
        case Group(members, modifiers):
            return _pool(Range(1, len(members)), _spanning(map(of, members)), modifiers)
        case If(condition, then, otherwise):
            test = of(condition) if is_usual else _YES_OR_NO
            ways = [then] * (test.size > 0) + [otherwise] * (test.low <= 0 <= test.high)
            return _spanning(map(of, ways))
        case Call("abs", inner):
            found = of(inner)
            return Range(0, found.size, rises=found.rises or found.falls)
        case Call(_, inner) | form.StatRoll(_, inner) | form.Required(inner) | form.Item(_, inner):
            return of(inner)
        case form.Switch(cases=cases) if cases:
            return _spanning(map(of, cases))
        case form.ListOf() | form.Span() if node.children():
            return _spanning(map(of, node.children()))
    return _YES_OR_NO


def _key(rules: Rulebook, node: Node, place: str) -> str | None:
    match node:
        case form.Read(_, fact):
            return counter_key(fact.name)
        case form.Local(_, name):
            return local_key(place, name.partition(".")[0])
        case form.AtHand(_, name):
            return at_hand_key(rules, place, name)
        case form.Invoke(_, action):
            return result_key(action.name)
    return None


def _reads(rules: Rulebook, assignment: Assignment, key: str) -> bool:
    return any(_key(rules, node, assignment.script) == key for node in walk(assignment.value))


def _named(found: Range, line: str) -> Range:
    return found._replace(falls=found.falls or line, rises=found.rises or line)


def _spanning(ranges: Iterable[Range]) -> Range:
    def both(a: Range, b: Range) -> Range:
        low, high = (a if a.low <= b.low else b), (a if a.high >= b.high else b)
        return Range(low.low, high.high, low.falls, high.rises)

    return reduce(both, ranges)


def _sum(a: Range, b: Range) -> Range:
    """The line of the larger part, unless that is an ordinary number that nothing wrote."""
    low = min(a, b, key=lambda one: one.low if one.falls or one is b else 0)
    high = max(a, b, key=lambda one: one.high if one.rises or one is b else 0)
    return Range(a.low + b.low, a.high + b.high, low.falls, high.rises)


def _operated(sign: str, a: Range, b: Range, is_usual: bool = False) -> Range:
    if sign in ("/", EXACTLY):
        least = min(abs(b.low), abs(b.high)) if b.low * b.high > 0 else 1
        far = 1 / b.high if b.low > 0 else 1 / b.low if b.high < 0 else 0
        sign, b = "*", Range(-1 / least if b.low < 0 else far, 1 / least if b.high >= 0 else far)
    match sign:
        case "+":
            return _sum(a, b)
        case "-":
            return _sum(a, Range(-b.high, -b.low, b.rises, b.falls))
        case "*":
            ends = [max(-MAX_NUMBER, min(x * y, MAX_NUMBER)) for x in a[:2] for y in b[:2]]
            larger = max(a, b, key=lambda one: one.size)
            line = larger.rises if larger.high == larger.size else larger.falls
            return Range(min(ends), max(ends), line, line)
        case "min":
            return a._replace(low=min(a.low, b.low), high=min(a.high, b.high))
        case "max":
            return _spanning([a, b])._replace(low=max(a.low, b.low))
    if not is_usual:
        return _YES_OR_NO
    # Whether the test holds at the ends of the two ranges, and where they meet.
    meeting = [(max(a.low, b.low),) * 2] * (max(a.low, b.low) <= min(a.high, b.high))
    found = [OPERATORS[sign](x, y) for x, y in (*product(a[:2], b[:2]), *meeting)]
    return Range(min(found), max(found))


def _pool(size: Range, die: Range, modifiers: Iterable[Modifier]) -> Range:
    for kind, number, _ in modifiers:
        if kind in _EXPLODING and die.high > 1:
            throws = ceil(log(_RAREST_EXPLOSION) / -log(die.high))
            die = die._replace(high=die.high * throws)
        elif kind in ("kh", "kl") and number:
            size = size._replace(low=min(size.low, number), high=min(size.high, number))
        elif kind in COUNTS:
            die = Range(-(kind == "df"), 1)
    return _operated("*", size, die)
