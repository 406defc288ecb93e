"""Play, replay, fork and measure campaigns. The functions have the commands' names."""

from typing import TYPE_CHECKING

from forklore.events.lazy import lazy_exports

if TYPE_CHECKING:
    from forklore.sim.analysis.comparing import Comparison, compare
    from forklore.sim.analysis.odds import odds, roll
    from forklore.sim.analysis.simulating import Simulation, simulate
    from forklore.sim.analysis.solving import Solution, solve
    from forklore.sim.balance.checking import CheckReport, check
    from forklore.sim.balance.sweeping import Sweep, sweep
    from forklore.sim.balance.tuning import Tuning, tune
    from forklore.sim.campaign.forking import fork
    from forklore.sim.campaign.inspecting import branches, diff, log, show
    from forklore.sim.campaign.results import (
        Difference,
        LoggedEvent,
        Moment,
        Run,
        StoryLine,
        Verification,
    )
    from forklore.sim.campaign.running import resume, run
    from forklore.sim.campaign.telling import replay, why
    from forklore.sim.campaign.verifying import verify
    from forklore.sim.engine.scenario import Scenario
    from forklore.sim.engine.settings import InvalidScenario, Refused
    from forklore.sim.systems.plugins import load_rules
else:
    __getattr__ = lazy_exports(__name__)

__all__ = [
    "CheckReport",
    "Comparison",
    "Difference",
    "InvalidScenario",
    "LoggedEvent",
    "Moment",
    "Refused",
    "Run",
    "Scenario",
    "Simulation",
    "Solution",
    "StoryLine",
    "Sweep",
    "Tuning",
    "Verification",
    "branches",
    "check",
    "compare",
    "diff",
    "fork",
    "load_rules",
    "log",
    "odds",
    "replay",
    "resume",
    "roll",
    "run",
    "show",
    "simulate",
    "solve",
    "sweep",
    "tune",
    "verify",
    "why",
]
