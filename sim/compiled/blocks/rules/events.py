"""The rules on events."""

from collections.abc import Mapping
from functools import partial

from forklore.sim.compiled.blocks.rules.lineup import Lineup
from forklore.sim.compiled.lowering.events import declare, emit
from forklore.sim.compiled.lowering.profile import HEARD_IN
from forklore.sim.compiled.lowering.program import NotCompiled, Program
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import ROLES
from forklore.sim.engine.core.clock import DayReset
from forklore.sim.engine.core.facts import member_of
from forklore.sim.engine.kit import Event
from forklore.sim.systems.blocks.rules.names import EVENT
from forklore.sim.systems.blocks.rules.subjects import event_named, fields_of


def register(lineup: Lineup) -> None:
    program = lineup.program
    declare(program, DayReset, "day")
    for name in (name for trigger, name in lineup.rows if trigger == "on"):
        kind = event_named(program.rules, name)
        if kind not in program.events:
            raise NotCompiled(f"a rule is on '{name}', which only the interpreter tells of")
        fields = [EVENT + fold(one) for one in program.events[kind]]
        layout = lineup.lay_out(("on", name), fields + [HEARD_IN] * program.is_profiled)
        program.hearers[kind] = partial(_hear, lineup, kind, layout)
    if DayReset in program.hearers:
        program.resets.append(partial(_end_the_day, program))


def _hear(
    lineup: Lineup, kind: type[Event], layout: Mapping[str, int], fields: Mapping[str, str]
) -> None:
    program, (actor, target) = lineup.program, (fields.get(role, "0") for role in ROLES)
    turns = program.let(lineup.turns(("on", kind.event_type), actor, target))
    with program.block(f"if {turns}"):
        at_hand = program.let(f"hear({turns}, {actor}, {target}, {len(layout)})")
        if HEARD_IN in layout:
            program.line(f"heap[{at_hand} + {layout[HEARD_IN]}] = call_now[0]")
        for name, code in fields.items():
            kept = f"stacked_copy({code})" if member_of(fields_of(kind)[name]) else code
            program.line(f"heap[{at_hand} + {layout[EVENT + fold(name)]}] = {kept}")


def _end_the_day(program: Program) -> str:
    emit(program, DayReset, day="day")
    return "1"
