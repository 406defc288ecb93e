"""Lowering lists of entries, and calls of any script."""

from contextlib import ExitStack
from functools import partial

from forklore.sim.compiled.lowering.calls import is_unable, performed
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.compiled.lowering.statements import ScriptWriter
from forklore.sim.compiled.lowering.values.expressions import Among, Scope, each_of
from forklore.sim.compiled.lowering.values.selections import any_of, lead_over
from forklore.sim.engine.core.actions import ROLES
from forklore.sim.engine.language.entries.entry import Entry
from forklore.sim.engine.language.formulas import Formula, Preference
from forklore.sim.engine.language.scripts import Script

_FEW = 2
"""So few daily entries would cost as much to call as to play."""


def unit_of(program: Program, script: Script, is_daily: bool = False) -> str:
    """In one that `is_daily`, each turn that does anything is a step."""
    scope = Scope.of(program, script.place)
    if script.program:
        writer = ScriptWriter(scope, script.place, script.program.instructions)
        return program.unit(script.place, writer.write)
    inline = is_daily and len(script.entries) <= _FEW
    return program.unit(script.place, partial(_write, scope, script, is_daily), inline)


def played(scope: Scope, script: Script) -> str:
    """Gives the variable that has its outcome."""
    program = scope.program
    if not script.entries:
        return "NEITHER"
    outcome = program.let(f"{unit_of(program, script)}({scope.passed_on})")
    program.leave_if_ended()
    return outcome


def end_turn(program: Program) -> None:
    with program.block("if events != events_at_step"):
        program.line("end_step()")
        program.leave_if_ended()


def is_periodic(script: Script, entry: Entry) -> bool:
    """It goes by the keys and not by their values, so that no number changes the code."""
    return not script.program and not {"every", "first"}.isdisjoint(script.data[entry.index])


def period_of(program: Program, entry: Entry) -> str:
    keys = entry.keys
    return f"{program.number(keys.first or keys.every)}, {program.number(keys.every)}"


def _write(scope: Scope, script: Script, is_daily: bool) -> None:
    """Its frame has an outcome that is due to it, and then these five."""
    program, kept = scope.program, ("entry", "member", "among", "passes", "last")
    program.line(
        "depth += 1", f"spend({len(script.entries)}, depth)", "mark = top", "last = NEITHER"
    )
    program.line("entry = member = among = passes = 0")
    with program.block("if frame"):
        program.line(*(f"{name} = heap[frame + {at}]" for at, name in enumerate(kept, 2)))
        _count(program, "heap[frame + 1]")
        program.line("frame = 0")
    for entry in script.entries:
        falls = f" and falls_on({period_of(program, entry)})" if is_periodic(script, entry) else ""
        with program.block(f"if entry <= {entry.index}{falls}"), ExitStack() as turns:
            inner = _each_turn(scope, entry, turns)
            _count(program, _perform(inner, entry))
            program.line("top = mark")
            if is_daily:
                end_turn(program)
        if any(one.group for one in script.entries):
            program.line(f"if entry <= {entry.index}: member = among = 0")
    program.line("passed = passes", "return last")


def _count(program: Program, outcome: str) -> None:
    program.line(f"if {outcome} != NEITHER: passes += {outcome}; last = {outcome}")


def _each_turn(scope: Scope, entry: Entry, turns: ExitStack) -> Scope:
    """Those who join during the pass come after `arrivals` as it was when the pass began."""
    if entry.group is None:
        return scope
    program, group = scope.program, scope.program.group(entry.group)
    place = program.let("0")
    who = turns.enter_context(each_of(program, Among(f"is_meant(who, {group})", group)))
    program.line(f"{place} += 1")
    program.line(f"if {place} <= member or (among and {place} > among): continue", "spend(1, 0)")
    if not entry.action.passive:
        program.line(f"if {is_unable(program, entry.action, who)}: continue")
    return scope.but(actor=who)


def _perform(scope: Scope, entry: Entry) -> str:
    program = scope.program
    outcome = program.let("NEITHER")
    with ExitStack() as applies:
        scope = _pick_roles(scope, entry, applies)
        program.line(f"{outcome} = {performed(scope, entry.action, entry.arguments)}")
        for value, key in (("SUCCESS", "on_success"), ("FAILURE", "on_failure")):
            if follows := getattr(entry.keys, key):
                with program.block(f"if {outcome} == {value}"):
                    played(scope, follows)
    return outcome


def _pick_roles(scope: Scope, entry: Entry, applies: ExitStack) -> Scope:
    """As `RolePicker.pick`. What is written next is for when the entry applies."""
    program, picker, when = scope.program, entry.picker, entry.keys.when
    if picker is None:
        return scope
    outer, purpose = scope, f"{entry.action.name}.when"
    if when and not picker.narrows:
        applies.enter_context(program.block(f"if {scope.but(purpose=purpose).holds(when)}"))
    for role, who, prefer in picker.roles:
        narrowing = when if role == picker.narrows else None
        if who in ROLES:
            chosen = program.let(f"someone({getattr(outer, who)})")
            if narrowing:
                holds = scope.but(purpose=purpose, **{role: chosen}).holds(narrowing)
                applies.enter_context(program.block(f"if {holds}"))
        else:
            options = _candidates(scope, entry, role, who)
            if narrowing:
                options = _narrowed(scope.but(purpose=purpose), options, role, narrowing)
            applies.enter_context(program.block(f"if heap[{options}]"))
            chosen = _chosen(scope, entry, role, options, prefer)
        scope = scope.but(**{role: chosen})
    return scope


def _candidates(scope: Scope, entry: Entry, role: str, who: str) -> str:
    program = scope.program
    if role == "actor" and entry.action.while_down:
        present = program.let(f"able({program.group(who)}, OUT, 0)")
        left = program.let(f"new_list(heap[{present}])")
        with each_of(program, present) as one:
            program.line(f"if not {is_unable(program, entry.action, one)}: push({left}, {one})")
        return left
    takes_any = entry.action.passive if role == "actor" else who in program.slots
    but = "0" if role == "actor" or takes_any else scope.actor
    return program.let(f"able({program.group(who)}, {'DEAD' if takes_any else 'STANDING'}, {but})")


def _narrowed(scope: Scope, options: str, role: str, when: Formula) -> str:
    program = scope.program
    left = program.let(f"new_list(heap[{options}])")
    with each_of(program, options) as one:
        program.line(f"if {scope.but(**{role: one}).holds(when)}: push({left}, {one})")
    return left


def _chosen(scope: Scope, entry: Entry, role: str, options: str, prefer: Preference | None) -> str:
    program = scope.program
    chooser = scope.actor if role == "target" else "0"
    asking = f"{program.purposes[f'{entry.action.name}.{role}']}, {chooser}"
    if not prefer:
        return program.let(any_of(options, asking))
    chosen, best = program.let(f"heap[{options} + 1]"), program.let("1")
    with program.block(f"if heap[{options}] > 1"):
        liked = program.let(f"new_list(heap[{options}])")
        with each_of(program, options) as one:
            score = program.let(scope.but(**{role: one}).value(prefer))
            lead = program.let(lead_over(score, type(score)(best)))
            program.line(f"if heap[{liked}] and {lead} < 0: continue", f"{best} = {score}")
            program.line(f"if {lead} > 0: heap[{liked}] = 0", f"push({liked}, {one})")
        program.line(f"{chosen} = heap[{liked} + 1]")
        draws = scope.but(**{role: chosen}).holds(prefer.draws) if prefer.draws else "0"
        share = f"lot(ask({asking}), heap[{liked}] if {draws} else 1)"
        program.line(f"{chosen} = heap[{liked} + 1 + {share}]")
    return chosen
