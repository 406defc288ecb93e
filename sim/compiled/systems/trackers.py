"""What the trackers' kernel is given."""

from forklore.sim.compiled.kernels.glue import Kernel
from forklore.sim.compiled.kernels.records import Extended
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.systems.mechanics.trackers import trackers

_READINGS = ("rolls", "periods", "won", "lost", "third", "resolved", "position", "split")


def register(program: Program) -> None:
    table = trackers.settings(program.rules)
    settings = {
        key: Extended(
            one,
            die=f"trackers.{key}",
            lower_die=f"trackers.{key}.lower",
            splitting=f"trackers.{key}.split",
        )
        for key, one in table.items()
    }
    kernel = Kernel(
        program,
        trackers,
        "forklore.sim.systems.mechanics.trackers.kernel",
        {"keys": table, "settings": settings},
        lambda world: {"tracks": trackers.state(world)},
    )
    for key in table:
        for name in _READINGS:
            kernel.gauge(f"trackers.{key}.{name}", "_read", key, name)
    for name in ("won", "lost", "resolved"):
        kernel.gauge(f"trackers.{name}", "_count", name)
