"""Measuring runs while they are under way: as a day ends, or a pass of one loop."""

from typing import NamedTuple

from forklore.sim.compiled.lowering.program import Program

MOMENTS = 41
"""The most at which a run is sampled."""

SAMPLED_RUNS = 384
"""In one call. Each moment's values go so much further along in `results`, after the last ones."""


class Sampling(NamedTuple):
    """With no `script`, it goes by days. A `repeat` is that which plays the script, and any
    other loop is known by the `pause` that ends its passes.
    """

    gauges: tuple[str, ...]
    script: str | None = None
    pause: int | None = None


def sample(program: Program, sampling: Sampling) -> None:
    """`ticks` has each run's last whole day or pass, and `taken` how many `moments` it has reached."""
    program.sampled = sampling.gauges
    program.tables["moments"] = lambda: [0] * (MOMENTS + 1)
    program.tables["ticks"] = program.tables["taken"] = lambda: [0] * SAMPLED_RUNS
    if sampling.script is None:
        program.timed = program.rules.schedule
    else:
        program.timed = script = program.rules.scripts[sampling.script]
        if script.program and sampling.pause is not None:
            program.timed = script.program.instructions[sampling.pause]

    def write() -> None:
        program.line("if cannot_pause: return 0", "run = progress[0]")
        program.line(f"ticks[run] = {'ticks[run] + 1' if sampling.script else 'day'}")
        with program.block("while moments[taken[run]] <= ticks[run]"):
            program.line("taken[run] += 1", "looks_before = looks", "top_before = top")
            program.line(f"measure(run + taken[run] * {SAMPLED_RUNS})")
            program.line("looks = looks_before", "top = top_before", "has_no_value = 0")

    program.function("tick", "", write, name="tick")
