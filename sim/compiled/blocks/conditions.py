"""Conditions. `kernel/blocks/conditions.py` keeps the holdings, and `rules/` plays their rules."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from attrs import frozen

from forklore.sim.compiled.lowering.calls import LOOKED_UP, ActionCall
from forklore.sim.compiled.lowering.dice.rolls import added_to
from forklore.sim.compiled.lowering.events import Words, declare, emit, settling
from forklore.sim.compiled.lowering.program import NotCompiled, Program, Reading
from forklore.sim.compiled.lowering.values.lookups import TextLists
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import PERSON
from forklore.sim.engine.core.world import World
from forklore.sim.systems.blocks.characters import events
from forklore.sim.systems.blocks.rules.conditions.metrics import additions_in
from forklore.sim.systems.blocks.rules.conditions.rules import (
    DAYS,
    counted_by,
    gain_condition,
    lacks_source,
    lose_condition,
)
from forklore.sim.systems.blocks.rules.conditions.state import (
    ConditionGained,
    ConditionLost,
    conditions,
    conditions_in,
    every_holding,
    in_order,
)
from forklore.sim.systems.blocks.rules.subjects import Trigger

ANYONE = "SLOTS"
"""In place of a holder's code: everyone together."""

LOOKED_UP.update({(gain_condition, "condition"), (lose_condition, "condition")})


def register(program: Program) -> None:
    table = conditions_in(program.rules)
    if conditions not in program.rules.systems:
        return
    triggers = {
        key: at for at, some in enumerate(counted_by(program.rules).values()) for key in some
    }
    roles = [bool(one.counts) + one.counts_source for one in table.values()]
    program.tables["count_trigger"] = lambda: [triggers[key] for key in table]
    program.tables["count_role"] = lambda: roles
    program.state |= {"holdings": partial(_holdings, program), "held": partial(_held, program)}
    for key in table:
        program.facts[PERSON, fold(key)] = partial(_holds, program, key)
        for part, name in (("left", "COUNTS_LEFT"), ("value", "VALUE"), ("source", "SOURCE")):
            program.facts[PERSON, fold(f"{key}.{part}")] = partial(_part, program, key, name)
    for name, by_key in additions_in(program.rules).items():
        _add_to_stat(program, name, by_key)
    program.actions[conditions.name, "gain-condition"] = _gain
    program.actions[conditions.name, "lose-condition"] = _lose
    declare(program, ConditionGained, "actor", "condition", "source", "lasts", "value")
    declare(program, ConditionLost, "actor", "condition", "source")
    write = partial(_tell_of_loss, program)
    program.function("loss", "holder, condition, source", write, name="tell_of_loss")
    if ending := [key for key, one in table.items() if one.counts_source]:
        for event in (events.CharacterFelled, events.CharacterRetired, events.CharacterDied):
            program.reactions[event].append(partial(_end_with_source, program, ending))


def number_of(program: Program, key: str) -> int:
    return list(conditions_in(program.rules)).index(key)


def any_held(program: Program, keys: Iterable[str], who: str) -> str:
    """Code that is 0 unless they hold one of these."""
    masks = _masks(program, keys).items()
    return f"({' | '.join(f'held[{row} + {who}] & {mask}' for row, mask in masks) or 0})"


def _masks(program: Program, keys: Iterable[str]) -> dict[int, int]:
    """By their row of `held`."""
    masks: dict[int, int] = {}
    for key in keys:
        word, bit = divmod(number_of(program, key), 1 << kernel().constants["FLAG_BITS"])
        row = 2 * program.size * word
        masks[row] = masks.get(row, 0) | 1 << bit
    return masks


def _holds(program: Program, key: str, who: str) -> str:
    return f"({any_held(program, [key], who)} != 0)"


def _part(program: Program, key: str, part: str, who: str) -> str:
    read = f"part_of_longest({who}, {number_of(program, key)}, {part})"
    return f"({read} if {any_held(program, [key], who)} else 0)"


def _holdings(program: Program, world: World) -> Sequence[int]:
    slots, constants = {"": 0, **program.slots}, kernel().constants
    room = constants["HOLDINGS_A_SLOT"] * program.size * constants["HOLDING"]
    numbers = [
        number
        for one in in_order(world, [*every_holding(world)])
        for number in (
            *(slots[one.holder], number_of(program, one.condition), slots[one.source or ""]),
            *(one.left or 0, one.value, one.begun),
        )
    ]
    if len(numbers) > room:
        raise NotCompiled("more conditions are held than there is room for")
    return [len(numbers), *numbers, *[0] * (room - len(numbers))]


def _held(program: Program, world: World) -> Sequence[int]:
    last_row = max(_masks(program, conditions_in(program.rules)), default=0)
    flags = [0] * (last_row + program.size + 1)
    for one in every_holding(world):
        [(row, mask)] = _masks(program, [one.condition]).items()
        flags[row + program.slots[one.holder]] |= mask
        flags[row + program.size] |= mask
    return flags


def _add_to_stat(program: Program, name: str, by_key: Mapping[str, object]) -> None:
    own = program.facts.get((PERSON, fold(name)))
    if isinstance(own, TextLists):
        lists = {key: one for key, one in by_key.items() if isinstance(one, tuple)}
        program.facts[PERSON, fold(name)] = _Joined(program, own.texts, own.lists, lists)
    elif own:
        numbers = {key: program.number(one) for key, one in by_key.items() if isinstance(one, int)}
        added = program.facts[PERSON, fold(added_to(name))] = partial(_sum, program, numbers)
        program.facts[PERSON, fold(name)] = partial(_plus, own, added)


def _sum(program: Program, numbers: Mapping[str, str], who: str) -> str:
    def write() -> None:
        parts = (f"{_holds(program, key, 'who')} * {number}" for key, number in numbers.items())
        program.line(f"return {' + '.join(parts)}")

    function = program.function(("added", *numbers.values()), "who", write)
    return f"({function}({who}) if {any_held(program, numbers, who)} else 0)"


def _plus(own: Reading, added: Reading, who: str) -> str:
    return f"({own(who)} + {added(who)})"


@frozen(eq=False)
class _Joined(TextLists):
    """A stat that is a list, with the texts that each condition has `added`."""

    added: Mapping[str, Sequence[str]]

    def __call__(self, owner: str) -> str:
        program, members = self.program, super().__call__(owner)
        program.line(f"new_list({sum(map(len, self.added.values()))})")  # room, right after it
        for key, texts in self.added.items():
            with program.block(f"if {any_held(program, [key], owner)}"):
                for text in (program.number(program.texts[one]) for one in texts):
                    program.line(f"if not count_of({members}, {text}): push({members}, {text})")
        return members

    def has(self, owner: str, text: str) -> str:
        program, rows = self.program, dict[int, dict[str, int]]()
        for key, texts in self.added.items():
            [(row, mask)] = _masks(program, [key]).items()
            by_text = rows.setdefault(row, {})
            by_text |= {one: by_text.get(one, 0) | mask for one in texts}
        held = (f"held[{row} + {owner}] & {program.by_text(rows[row], text)}" for row in rows)
        return f"(({super().has(owner, text)} | {' | '.join(held)}) != 0)"


def _source(call: ActionCall) -> str:
    program = call.scope.program
    if "source" in call.computed:
        return call.computed["source"]
    if not (named := call.given("source")):
        return "0"
    if named not in program.slots:
        raise NotCompiled(f"a condition's source is '{named}', who is not one character here")
    return program.number(program.slots[named])


def _condition(call: ActionCall) -> tuple[str, str]:
    """The code of its number, and of its name."""
    program = call.scope.program
    if "condition" not in call.computed:
        return str(number_of(program, key := call.given("condition"))), Words(key)
    text, numbers = call.computed["condition"], enumerate(conditions_in(program.rules), 1)
    number = program.let(f"{program.by_text({key: at for at, key in numbers}, text)} - 1")
    program.line(f"if {number} < 0: hand_over()")
    return number, text


def _gain(call: ActionCall) -> None:
    program, (number, key), who = call.scope.program, _condition(call), call.computed["actor"]
    source = program.let(_source(call))
    lasts, value = call.number("lasts", "0"), call.number("value")
    program.line(f"if not status[{who}] or ({source} and not status[{source}]): hand_over()")
    if not isinstance(key, Words):
        counts_source = program.let(f"count_role[{number}] == BY_SOURCE")
        call.refused_if_down(program.let(f"{source} if {counts_source} else 0"))
        call.stops_if(f"{counts_source} and {lasts} and not {source}")
    elif conditions_in(program.rules)[key].counts_source:
        call.refused_if_down(source)
        call.refused_if(f"{lasts} and not {source}", lacks_source(key))
    program.line(f"gain_holding({who}, {number}, {source}, {lasts}, {value})")
    told = {"actor": who, "source": source, "lasts": lasts, "value": value}
    emit(program, ConditionGained, condition=key, **told)
    call.ends_with("SUCCESS")


def _lose(call: ActionCall) -> None:
    (number, _), who = _condition(call), call.computed["actor"]
    lose = f"lose_holdings({who}, {number}, {_source(call)})"
    call.ends_with(f"{lose} if held[flags_of({number}) + {who}] & flag_of({number}) else FAILURE")


def _tell_of_loss(program: Program) -> None:
    texts = program.data(program.texts[key] for key in conditions_in(program.rules))
    condition = f"numbers[{texts} + condition]"
    emit(program, ConditionLost, actor="holder", condition=condition, source="source")


def _end_with_source(program: Program, keys: Sequence[str], fields: Mapping[str, object]) -> None:
    program.line(f"if {any_held(program, keys, ANYONE)}: end_with_source({fields['actor']})")


class Countdown:
    """Writes the counting of one trigger by an actor. `is_due` is 0 if none can be counting it."""

    def __init__(self, program: Program, trigger: Trigger, actor: str = "0") -> None:
        self._program = program
        counted = counted_by(program.rules)
        self.is_due = ""
        if trigger in counted:
            self._which = f"{list(counted).index(trigger)}, {actor}"
            others = [key for key, is_so in counted[trigger].items() if is_so or trigger == DAYS]
            own = [key for key in counted[trigger] if key not in others]
            self.is_due = f"({any_held(program, own, actor)} | {any_held(program, others, ANYONE)})"

    def begin(self, unless: str = "0") -> None:
        if self.is_due:
            self._program.line(f"if {self.is_due} and not {unless}: begin_count({self._which})")

    def end(self, depth: str, by: int = 1, unless: str = "0") -> None:
        if self.is_due:
            heading = f"if {self.is_due} and not {unless}"
            with self._program.block(heading), settling(self._program, depth):
                self._program.line(f"end_count({self._which}, {by})")


def count_days(program: Program) -> None:
    """Around all else that the daily reset does."""
    days = Countdown(program, DAYS)

    def begin() -> str:
        days.begin()
        return "0"

    def end() -> str:
        days.end("2")
        return days.is_due

    if days.is_due:
        program.resets[:] = [begin, *program.resets, end]
