"""The scenario's rules. One that nobody here could own is not compiled at all."""

from forklore.sim.compiled.blocks.conditions import count_days
from forklore.sim.compiled.blocks.rules import actions, events, frames
from forklore.sim.compiled.blocks.rules.lineup import Lineup
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.systems.blocks.rules.settings import triggers


def register(program: Program) -> None:
    """After the other blocks, whose actions and events they watch."""
    if triggers.is_on(program.rules) and (
        (lineup := Lineup(program)).rows or lineup.has_conditions
    ):
        program.has_rules = True
        lineup.register()
        actions.register(lineup)
        events.register(lineup)
        count_days(program)
        program.rule_frames = frames.Frames(lineup)
