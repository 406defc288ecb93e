from .analysis.compare import Comparison, compare
from .analysis.determinism import assert_deterministic
from .analysis.exact.solve import Solution, solve
from .analysis.explanations.explain import Explanation, explain
from .analysis.explanations.turning_points import TurningPoints, turning_points
from .analysis.odds import Odds, Rolled, odds, roll
from .analysis.simulate import Simulation, simulate
from .balance.check.check import check
from .balance.check.judge import CheckReport
from .balance.sweep import Sweep, sweep
from .balance.tune import Tuning, tune
from .campaign.fork.fork import fork
from .campaign.luck.luck import luck
from .campaign.luck.results import TableLuck
from .campaign.play.amend import amend
from .campaign.play.record import record, start
from .campaign.play.run import resume, run
from .campaign.play.undo import undo
from .campaign.read.recap import Recap, recap
from .campaign.read.replay import replay, why
from .campaign.read.show import branches, diff, log, show
from .campaign.results import (
    Difference,
    LoggedEvent,
    Moment,
    Run,
    StoryLine,
    Verification,
)
from .campaign.stored.export import export, restore
from .campaign.verify.verify import verify
from .engine.chance.requests import Deck
from .engine.config.problems import InvalidScenario
from .engine.config.settings import setting
from .engine.core.actions import Actor, Outcome, Refused
from .engine.core.facts import Gauge
from .engine.core.step import Step
from .engine.core.story import Story
from .engine.core.system import System
from .engine.loading.scenario import Scenario
from .playtests.playtest import Playtest, playtest
from .systems.plugins import load_rules

__all__ = [
    "Actor",
    "CheckReport",
    "Comparison",
    "Deck",
    "Difference",
    "Explanation",
    "Gauge",
    "InvalidScenario",
    "LoggedEvent",
    "Moment",
    "Odds",
    "Outcome",
    "Playtest",
    "Recap",
    "Refused",
    "Rolled",
    "Run",
    "Scenario",
    "Simulation",
    "Solution",
    "Step",
    "Story",
    "StoryLine",
    "Sweep",
    "System",
    "TableLuck",
    "Tuning",
    "TurningPoints",
    "Verification",
    "amend",
    "assert_deterministic",
    "branches",
    "check",
    "compare",
    "diff",
    "explain",
    "export",
    "fork",
    "load_rules",
    "log",
    "luck",
    "odds",
    "playtest",
    "recap",
    "record",
    "replay",
    "restore",
    "resume",
    "roll",
    "run",
    "setting",
    "show",
    "simulate",
    "solve",
    "start",
    "sweep",
    "tune",
    "turning_points",
    "undo",
    "verify",
    "why",
]
