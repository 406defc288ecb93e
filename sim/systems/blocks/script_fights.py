"""Finding the fights in a scenario's own scripts, which do not declare them.

A fight is a `while` or `repeat` in which characters can lose health. Its passes are the rounds,
and a `for` over characters within it gives the turns.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from forklore.sim.dice.syntax import Chain, Node, Number, walk
from forklore.sim.engine.core.actions import home_of
from forklore.sim.engine.core.clock import Frame
from forklore.sim.engine.core.facts import PERSON, list_of
from forklore.sim.engine.core.fight import Fight, Fighter
from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import Rules, View
from forklore.sim.engine.language.interpret.statements import Program
from forklore.sim.engine.language.typed import form
from forklore.sim.systems.blocks.characters.state import characters, stat_of
from forklore.sim.systems.blocks.counters.state import counters, evaluate, spoken, value

_HEALTH = ("hp", "hit_points", "health", "life", "vigour", "vigor", "stamina", "wounds", "harm")
_COUNTS_UP = ("wounds", "harm")
_ARMOUR = ("ac", "armour", "armor", "armour_class", "armor_class", "defence", "defense")
_PARTIES = ("party", "players", "heroes")
_ORDERS = (">=", ">", "<", "<=")


class Place(NamedTuple):
    """An instruction that a script is playing or is paused at, and its locals there."""

    program: Program
    at: int
    locals: Mapping[str, Any]


class Loop(NamedTuple):
    """Its last instruction, `end`, jumps back to `start`. The rest are names of locals: a `while`
    has `passes`, and a `for` a `member` of its `members`, who may be picked `among` a longer list.
    """

    start: int
    end: int
    passes: str = ""
    member: str = ""
    members: str = ""
    among: str = ""

    def holds(self, at: int) -> bool:
        return self.start <= at < self.end


class ScriptFight(NamedTuple):
    """`depth` is that of its `place` among those searched."""

    depth: int
    place: Place
    rounds: Loop
    turns: Sequence[Loop]


class Health(NamedTuple):
    counter: str
    counts_up: bool


def place_of(frame: Frame, rules: Rules) -> Place | None:
    script = rules.scripts.get(str(frame.arguments.get("script")))
    at = frame.arguments.get("at")
    if script is None or not script.program or not isinstance(at, int):
        return None
    return Place(script.program, at, frame.arguments)


def script_fight(view: View, places: Sequence[Place | None]) -> ScriptFight | None:
    """Among what is under way, the innermost first. A loop with turns wins over one without."""
    found = [
        ScriptFight(depth, place, rounds, turns)
        for depth, place in enumerate(places)
        if place
        for rounds, turns in _fight_loops(view.rules, place.program)
        if rounds.holds(place.at)
    ]
    best = max(found, key=lambda one: (bool(one.turns), bool(one.rounds.passes)), default=None)
    return best if len({one.side for one in characters.state(view).values()}) > 1 else None


def shown(view: View, found: ScriptFight) -> Fight:
    at, held, roster = found.place.at, found.place.locals, characters.state(view)
    turns = next((one for one in found.turns if one.holds(at)), None)
    listed = (held[one.among] for one in ([turns] if turns else found.turns) if one.among in held)
    order = [*(next(listed, None) or (held.get(turns.members, ()) if turns else ()))]
    party = party_of(view)
    others = (
        who
        for who, one in roster.items()
        if one.status == "standing" or (one.status == "out" and one.side == party)
    )
    health, armour = health_of(view.rules), _armour_of(view.rules)
    assert health
    passes = held.get(found.rounds.passes)
    return Fight(
        [fighter(view, who) for who in dict.fromkeys([*order, *others]) if who in roster],
        health=spoken(view, health.counter),
        armour=armour,
        has_turns=bool(order),
        turn=held.get(turns.member) if turns else None,
        round=None if passes is None else passes + 1,
    )


def fighter(view: View, who: str) -> Fighter:
    one, health, armour = characters.state(view)[who], health_of(view.rules), _armour_of(view.rules)
    assert health
    most, now = counters.settings(view)[health.counter].max, value(view, health.counter, who)
    worn = stat_of(view, who, armour) if armour else ""
    return Fighter(
        who,
        one.name,
        ours=one.side == party_of(view),
        is_up=one.status == "standing" and (health.counts_up or now > 0),
        health=now,
        full=evaluate(view, most, who, health.counter) if most else None,
        armour=str(getattr(worn, "text", worn)),
    )


def party_of(view: View) -> str:
    """The side with a usual name for it, or else the first."""
    sides = [one.side for one in characters.state(view).values()]
    return next((side for side in _PARTIES if side in sides), sides[0] if sides else "")


@kept_with_rules
def health_of(rules: Rules) -> Health | None:
    """The counter whose limit fells its owner, or has a usual name, or is taken from others."""
    changes = (node for node in _nodes(rules) if isinstance(node, form.Change))
    struck = {one.counter.fact.name for one in changes if _takes(one) and _is_anothers(one.counter)}
    ranks = {}
    for key, one in counters.settings(rules).items():
        if one.per == "character" and not one.size:
            low, high = (
                any(action.name in ("put-out", "kill") for action in script.actions())
                for script in (one.on_min, one.on_max)
            )
            counts_up = high or (key in _COUNTS_UP and key not in struck)
            ranks[Health(key, counts_up and not low)] = (low or high, key in _HEALTH, key in struck)
    return max((one for one in ranks if any(ranks[one])), key=ranks.__getitem__, default=None)


@kept_with_rules
def _armour_of(rules: Rules) -> str:
    """The stat with a usual name, or else the other's stat that comparisons read most."""
    stats = {name for one in characters.settings(rules).values() for name in one.stats}
    tests = (one for one in _nodes(rules) if isinstance(one, Chain) and one.rest[0][0] in _ORDERS)
    read = (node for node in walk(*tests) if isinstance(node, form.Read))
    compared = Counter(one.fact.name for one in read if one.written == "target")
    likely = (*_ARMOUR, *(name for name, _ in compared.most_common()))
    return next((name for name in likely if name in stats), "")


@kept_with_rules
def _fight_loops(rules: Rules, program: Program) -> list[tuple[Loop, list[Loop]]]:
    """Each loop of rounds, the innermost first, with its loops of turns."""
    health, harmful = health_of(rules), _harmful_actions(rules)

    def does_harm(loop: Loop) -> bool:
        played = (one.statement for one in program.instructions[loop.start : loop.end])
        return health is not None and _harms(walk(*played), health, harmful)

    loops = [one for one in _loops(program) if does_harm(one)]
    over_people = [one for one in loops if one.member]
    found = []
    for rounds in (one for one in loops if not one.members):
        within = [one for one in over_people if rounds.holds(one.start)]
        turns = [one for one in within if not any(o != one and o.holds(one.start) for o in within)]
        if turns or rounds.passes:
            found.append((rounds, turns))
    return found


def _loops(program: Program) -> Iterator[Loop]:
    """It reads back what `typed/loops.py` made of each kind."""
    statements = [one.statement for one in program.instructions]
    for end, one in enumerate(program.instructions):
        if not 0 <= one.goes <= end:
            continue
        sets = [
            (at, each)
            for at, each in enumerate(statements[:end])
            if isinstance(each, form.Set) and each.at == one.statement.at
        ]
        loop = Loop(one.goes, end)
        for at, each in sets:
            match each.value:
                case form.Item(kind, form.Local(_, members)) if at >= loop.start:
                    loop = loop._replace(members=members, member=each.local.name * (kind == PERSON))
                case form.Select(source=form.Local(kind, among), how=how) if how != "count":
                    loop = loop._replace(among=among * (kind == list_of(PERSON)))
                case Number(0) if at == loop.start - 1:
                    loop = loop._replace(passes=each.local.name)
        yield loop


@kept_with_rules
def _harmful_actions(rules: Rules) -> frozenset[str]:
    health, found = health_of(rules), set[str]()
    homes = [(home.key, one) for place, one in rules.scripts.items() if (home := home_of(place))]
    more = {key for key, one in homes if health and _harms(one.nodes(), health, ())}
    while more:
        found |= more
        more = {key for key, one in homes if any(a.name in found for a in one.actions())} - found
    return frozenset(found)


def _harms(nodes: Iterable[Node], health: Health, harmful: Iterable[str]) -> bool:
    changed = set()
    for node in nodes:
        if isinstance(node, form.Invoke) and node.action.name in harmful:
            return True
        if isinstance(node, form.Change) and node.adds and _takes(node) != health.counts_up:
            changed.add(node.counter.fact.name)
    return health.counter in changed


def _nodes(rules: Rules) -> Iterator[Node]:
    return (node for script in rules.scripts.values() for node in script.nodes())


def _takes(change: form.Change) -> bool:
    """`-= x` adds 0 - x."""
    return change.adds and isinstance(change.value, Chain) and change.value.first == Number(0)


def _is_anothers(read: form.Read) -> bool:
    return read.owner is not None and read.written != "actor"
