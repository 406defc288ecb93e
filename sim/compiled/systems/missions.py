"""What the missions' kernel is given."""

from forklore.sim.compiled.kernels.glue import Kernel
from forklore.sim.compiled.kernels.records import Extended
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.systems.mechanics.missions.rules import missions, period


def register(program: Program) -> None:
    rules = program.rules
    kernel = Kernel(
        program,
        missions,
        "forklore.sim.systems.mechanics.missions.kernel",
        {"rule": Extended(missions.settings(rules), period=period(rules))},
        lambda world: {"cooldown": missions.state(world)},
    )
    kernel.gauge("missions.ready", "is_ready")
