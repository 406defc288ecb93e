"""Lowering a scenario's day, daily reset, `until` and metrics."""

from functools import partial

from forklore.sim.compiled.lowering.entries import end_turn, is_periodic, period_of, unit_of
from forklore.sim.compiled.lowering.events import settling
from forklore.sim.compiled.lowering.profile import in_reset
from forklore.sim.compiled.lowering.program import Exact, NotCompiled, Program
from forklore.sim.compiled.lowering.values.expressions import Scope
from forklore.sim.dice.syntax import Node, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import Rate, former
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.typed import form

_SHORT = 8
_OF_THE_CLOCK = {
    "day": "(day - 1 + begun if ended else day)",
    former("day", FIRST): "day",
    "days": "(day - 1 + begun)",
    "finished": "(ended == FINISHED and not capped)",
}


def write_days(program: Program) -> None:
    for name, code in _OF_THE_CLOCK.items():
        program.facts[None, name] = code.format
    for name, formula in program.rules.top_level.metrics.items():
        program.facts[None, fold(name)] = partial(_metric, program, formula)
    until = program.rules.top_level.until
    is_short = not until or len(_parts(program, until.form)) <= _SHORT
    program.function("day", "script", partial(_play_day, program), name="play_day", inline=True)
    program.function("reset", "now", partial(_reset_day, program), name="reset_day", inline=True)
    program.function("until", "", partial(_until, program), name="until_holds", inline=is_short)
    program.function("measure", "run", partial(_measure, program), name="measure")


def _metric(program: Program, formula: Formula, owner: str) -> str:
    is_exact = _may_be_exact(program, formula)

    def write() -> None:
        value = Scope.empty(program).value(formula)
        # Metrics that read each other twice over could take for ever.
        program.line("look_at(1)")
        as_exact = is_exact and not isinstance(value, Exact)
        program.line(f"return {f'fraction({value}, 1)' if as_exact else value}")

    call = f"{program.function(formula.place, '', write)}()"
    return Exact(call) if is_exact else call


def _may_be_exact(program: Program, formula: Formula) -> bool:
    parts, gauges = _parts(program, formula.form), program.rules.names.gauges
    read = (gauges.get(fold(one.fact.name)) for one in parts if isinstance(one, form.Read))
    is_rate = (isinstance(gauge.read, Rate) for gauge in read if gauge)
    return any(map(form.is_fractional, parts)) or any(is_rate)


def _parts(program: Program, node: Node) -> list[Node]:
    """With those of the metrics that it reads."""
    metrics = {fold(name): one for name, one in program.rules.top_level.metrics.items()}
    parts = list(walk(node))
    for part in parts:  # which grows
        if isinstance(part, form.Read) and not part.owner and fold(part.fact.name) in metrics:
            parts += walk(metrics.pop(fold(part.fact.name)).form)
    return parts


def _play_day(program: Program) -> None:
    """Scripts are numbered from the schedule's, so those of the setup are below 0."""
    schedule = program.rules.schedule
    for number, script in enumerate(schedule.scripts, -len(schedule.setup)):
        if number == 0:
            with program.block("if setting_up"):
                program.line("setting_up = 0", "if run_start[OPEN_ENDED]: begun = 1")
                program.line("if until_holds(): begun = 1; ended = FINISHED; return 0")
        if script.entries:
            with program.block(f"if script <= {number}"):
                program.line(f"{unit_of(program, script, is_daily=True)}(0, 0, 1, 0)")
                program.leave_if_ended()
                if script.program:
                    end_turn(program)


def _reset_day(program: Program) -> None:
    """It gives the next day on which anything can happen."""
    schedule, until = program.rules.schedule, program.rules.top_level.until
    program.tick(schedule)
    program.line("cannot_pause = 1")
    is_busy = []
    for reset in program.resets:
        with in_reset(program), settling(program, "2"):
            is_busy.append(reset())
    program.line("cannot_pause = 0", "spend(0, 0)")
    entries = [
        (one, entry) for one in schedule.scripts[len(schedule.setup) :] for entry in one.entries
    ]
    parts = _parts(program, until.form) if until else ()
    read = {part.fact.name for part in parts if isinstance(part, form.Read)}
    watches_clock = program.timed is schedule or read & {*_OF_THE_CLOCK, *program.go_by_the_day}
    if watches_clock or not all(is_periodic(*e) for e in entries):
        is_busy.append("1")
    program.line(f"if {' or '.join(is_busy)}: return day + 1", "soonest = LARGEST")
    program.line(
        *(f"soonest = min(soonest, next_fall({period_of(program, e)}))" for _, e in entries)
    )
    program.line("return soonest")


def _until(program: Program) -> None:
    until = program.rules.top_level.until
    program.line(f"return {Scope.empty(program).holds(until) if until else 0}")


def _measure(program: Program) -> None:
    metrics, scope = program.rules.metrics, Scope.empty(program)

    def keep(*values: str) -> None:
        for value in values:
            cell = f"results[{len(program.are_exact)} * RUNS + run]"
            program.line(f"{cell} = MISSING if has_no_value else {value}")
            program.are_exact.append(isinstance(value, Exact))

    program.line("measuring = 1")
    for name in program.sampled or metrics.gauges:
        if (None, fold(name)) not in program.facts:
            raise NotCompiled(f"only the interpreter can measure {name}")
        program.line("has_no_value = looks = 0")
        keep(program.let(program.facts[None, fold(name)]("0")))
    for quotient in (term for terms in metrics.quotients.values() for term in terms):
        program.line("has_no_value = looks = 0")
        keep(*(program.let(scope.value(part)) for part in quotient))
    for question in metrics.asked.values():
        program.line("has_no_value = looks = 0")
        keep(program.let(scope.value(question)))
    program.line("measuring = 0")
