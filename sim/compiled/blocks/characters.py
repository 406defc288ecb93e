"""Characters. Each has a slot for good, whether or not they have come yet."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

from forklore.sim.compiled.lowering.calls import ActionCall
from forklore.sim.compiled.lowering.events import declare, emit
from forklore.sim.compiled.lowering.program import NotCompiled, Program, Reading
from forklore.sim.compiled.lowering.values.expressions import Among, Scope, each_of
from forklore.sim.compiled.lowering.values.lookups import Column, TextLists
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import PERSON, former
from forklore.sim.engine.core.world import World
from forklore.sim.engine.language.formulas import Stat
from forklore.sim.systems.blocks.characters import characters, events
from forklore.sim.systems.blocks.characters.state import Member, all_sides, display_name, list_stats

_STATUSES = ("absent", "standing", "out", "retired", "dead")
_HEADCOUNTS = {"standing": (1,), "alive": (1, 2, 3), "size": (1, 2, 3, 4)}
_BECOMING = {
    "STANDING": events.CharacterRecovered,
    "RETIRED": events.CharacterRetired,
    "DEAD": events.CharacterDied,
}


def slots_for(world: World, spare: int) -> dict[str, int]:
    """Room for those in a world, and for about so many more of each kind.

    A few more or fewer at the start leave the same slots, and so the same module.
    """
    there = Counter(one.kind for one in characters.state(world).values())
    actors = []
    for kind, one in characters.settings(world).items():
        numbers = range(1, there[kind] + spare - there[kind] % (spare // 3 or 1) + 1)
        actors += [kind] if one.count is None else [f"{kind}_{number}" for number in numbers]
    return {actor: slot for slot, actor in enumerate(actors, 1)}


def name_of(world: World, actor: str) -> str:
    if actor in characters.state(world):
        return world.name(actor)
    kind, _, number = actor.rpartition("_")
    return display_name(kind, characters.settings(world)[kind], int(number))


def register(program: Program) -> None:
    rules, texts = program.rules, program.texts
    table = characters.settings(rules)
    if not all(all_sides(rules)):
        raise NotCompiled("a side has no name")  # its number would be that of everyone
    # Groups get the first numbers, since `headcount` and `arrivals` have a row for each.
    groups = 1 + max([0, *(texts[name] for name in (*table, *all_sides(rules)))])
    program.tables["kind_of"] = lambda: program.by_slot(texts.__getitem__)
    program.tables["side_of"] = lambda: program.by_slot(lambda kind: texts[table[kind].side])
    program.state |= {
        "status": partial(each_member, program, lambda one: _STATUSES.index(one.status)),
        "level": partial(each_member, program, lambda one: one.level),
        "out_until": partial(each_member, program, lambda one: one.out_until or 0),
        "arrivals": partial(_arrivals, program, groups),
        "headcount": partial(_headcounts, program, groups),
        "has_timers": lambda world: [
            any(one.out_until for one in characters.state(world).values())
        ],
    }
    _register_facts(program)
    lists = list_stats(rules)
    for name in dict.fromkeys(name for one in table.values() for name in one.stats):
        by_kind = {kind: one.stats.get(name) for kind, one in table.items()}
        program.facts[PERSON, fold(name)] = (
            TextLists(program, lists[name], partial(_lists, by_kind, program.kinds))
            if name in lists
            else _number(program, name, by_kind)
        )
    program.actions |= {(characters.name, name): lower for name, lower in _ACTIONS.items()}
    declare(program, events.CharacterJoined, "actor", "kind", "side", "level")
    declare(program, events.LevelGained, "actor", "level")
    declare(program, events.CharacterFelled, "actor", "until")
    for event in _BECOMING.values():
        declare(program, event, "actor")
    program.resets.append(partial(_reset, program))


def _lists(by_kind: Mapping[str, Any], kinds: Sequence[str]) -> list[Sequence[str]]:
    return [by_kind[kind] or () for kind in kinds]


def _number(program: Program, name: str, by_kind: Mapping[str, object]) -> Reading:
    """Reads a stat of those who have it as a number or a formula. `rolls.ways_of` has its dice."""
    numbers = {kind: one if isinstance(one, int) else 0 for kind, one in by_kind.items()}
    plain = Column("numbers", program.column(numbers.__getitem__))
    formulas = {
        kind: one for kind, one in by_kind.items() if isinstance(one, Stat) and not one.rolls
    }
    ways = list({one.text: one for one in formulas.values()}.values())
    texts = [one.text for one in ways]

    def write() -> None:
        program.line("look_at(1)")  # stats that read each other twice over could take for ever
        way = program.by_kind(
            lambda kind: texts.index(formulas[kind].text) + 1 if kind in formulas else 0, "actor"
        )
        for at in program.cases(program.let(way), len(ways)):
            value = Scope.empty(program, "actor").whole(ways[at - 1]) if at else plain("actor")
            program.line(f"return bounded({value})")

    def read(owner: str) -> str:
        return f"{program.function(('stat', name), 'actor', write)}({owner})"

    return read if ways else plain


def each_member(program: Program, read: Callable[[Member], int], world: World) -> Sequence[int]:
    if not characters.state(world).keys() <= program.slots.keys():
        raise NotCompiled("more characters have joined than there is room for")
    values = [0] * program.size
    for actor, one in characters.state(world).items():
        values[program.slots[actor]] = read(one)
    return values


def _arrivals(program: Program, groups: int, world: World) -> Sequence[int]:
    rows: list[list[int]] = [[] for _ in range(groups)]
    for actor, one in sorted(characters.state(world).items(), key=lambda one: one[1].places):
        for group in {"", one.side, one.kind}:
            rows[program.texts[group]].append(program.slots[actor])
    return [n for row in rows for n in (len(row), *row, *[0] * (program.size - len(row) - 1))]


def _headcounts(program: Program, groups: int, world: World) -> Sequence[int]:
    row = kernel().constants["STATUSES"]
    counts = [0] * (groups * row)
    for one in characters.state(world).values():
        for group in {one.side, one.kind}:
            counts[program.texts[group] * row + _STATUSES.index(one.status)] += 1
    return counts


def _register_facts(program: Program) -> None:
    facts, table = program.facts, characters.settings(program.rules)
    groups = {f"sides.{one}": one for one in all_sides(program.rules)}
    groups |= {f"characters.{key}": key for key, one in table.items() if one.count is not None}
    for ending, last in (("", "STANDING"), (".all", "DEAD"), (former(".all", FIRST), "OUT")):
        about = f"status[who] <= {last}"
        facts[None, f"everyone{ending}"] = partial(_among, about, "0")
        facts[PERSON, f"allies{ending}"] = partial(_among, about, "side_of[{}]")
        facts[PERSON, f"enemies{ending}"] = partial(
            _among, about + " and side_of[who] != side_of[{}]", "0"
        )
        for name, group in groups.items():
            facts[None, fold(name + ending)] = partial(_among, about, str(program.texts[group]))
    for name, group in groups.items():
        for word, statuses in _HEADCOUNTS.items():
            cells = (f"headcount[{program.texts[group]} * STATUSES + {one}]" for one in statuses)
            facts[None, fold(f"{name}.{word}")] = f"({' + '.join(cells)})".format
    for name, code in {
        "side": "side_of[{}]",
        "kind": "kind_of[{}]",
        "level": "level[{}]",
        "alive": "(status[{}] != DEAD)",
        "standing": "(status[{}] == STANDING)",
    }.items():
        facts[PERSON, name] = code.format


def _among(test: str, group: str, owner: str) -> str:
    return Among(test.format(owner), group.format(owner))


def _reset(program: Program) -> str:
    with program.block("if has_timers[0]"):
        program.line("has_timers[0] = 0")
        with each_of(program, Among()) as who:
            program.line(f"if out_until[{who}] > day: has_timers[0] = 1")
            with program.block(f"elif out_until[{who}]"):
                _become(program, who, "STANDING")
    return "has_timers[0]"


def enlist(call: ActionCall) -> str:
    """One more of the action's `kind`."""
    program, kind = call.scope.program, call.given("kind")
    first = program.slots[f"{kind}_1"]
    room = next(number for number in count() if f"{kind}_{number + 1}" not in program.slots)
    who = program.let(f"enlist({program.number(first)}, {program.number(room)})")
    program.line(f"level[{who}] = {program.number(characters.settings(program.rules)[kind].level)}")
    told = {"kind": f"kind_of[{who}]", "side": f"side_of[{who}]", "level": f"level[{who}]"}
    emit(program, events.CharacterJoined, actor=who, **told)
    for equip in program.on_joining:
        equip(who)
    return who


def _level_up(call: ActionCall) -> None:
    call.refused_if_down(who := call.computed["actor"], but_for_out=True)
    call.scope.program.line(f"level[{who}] += {call.number('by')}")
    emit(call.scope.program, events.LevelGained, actor=who, level=f"level[{who}]")


def _put_out(call: ActionCall) -> None:
    call.refused_if_down(who := call.computed["actor"], but_for_out=True)
    program = call.scope.program
    program.line(f"become({who}, OUT)")
    if call.has("days"):
        until = f"day + {call.number('days')} - 1"
        program.line(f"out_until[{who}] = {until}", "has_timers[0] = 1")
    emit(program, events.CharacterFelled, actor=who, until=f"out_until[{who}]")


def _recover(call: ActionCall) -> None:
    call.refused_if_down(who := call.computed["actor"], but_for_out=True)
    call.refused_if(f"status[{who}] != OUT", "{} is not out of action".format, who)
    _become(call.scope.program, who, "STANDING")


def _kill(call: ActionCall) -> None:
    who = call.computed["actor"]
    call.refused_if(f"status[{who}] == DEAD", "{} is dead already".format, who)
    _become(call.scope.program, who, "DEAD")


def _retire(call: ActionCall) -> None:
    call.refused_if_down(who := call.computed["actor"], but_for_out=True)
    _become(call.scope.program, who, "RETIRED")


def _become(program: Program, who: str, status: str) -> None:
    program.line(f"become({who}, {status})")
    emit(program, _BECOMING[status], actor=who)


_ACTIONS: dict[str, Callable[[ActionCall], object]] = {
    "recruit": enlist,
    "level-up": _level_up,
    "put-out": _put_out,
    "recover": _recover,
    "kill": _kill,
    "retire": _retire,
}
