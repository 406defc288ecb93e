"""Everything that a rule system is written with, in one import."""

from forklore.events.envelope import Event, event
from forklore.events.errors import ForkloreError, suggest
from forklore.events.register import Register
from forklore.events.values import Frozen, FrozenMap, asdict, replace
from forklore.sim.dice.arithmetic import round_half_up
from forklore.sim.dice.dice import dice
from forklore.sim.engine.chance.requests import Deck
from forklore.sim.engine.config.kinds import REQUIRED, About
from forklore.sim.engine.config.problems import Problem
from forklore.sim.engine.config.settings import OneOf, omit_if_default, setting
from forklore.sim.engine.core.actions import Action, Actor, Group, Outcome, Refused
from forklore.sim.engine.core.clock import MAX_DAYS, DayReset
from forklore.sim.engine.core.facts import Gauge, Rate, Trait
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.story import Story, counted, listed
from forklore.sim.engine.core.system import (
    HIDDEN,
    NUMBERS,
    PEOPLE,
    YES_OR_NO,
    NoSettings,
    Options,
    Plots,
    System,
)
from forklore.sim.engine.core.world import Rules, View
from forklore.sim.engine.language.formulas import Formula, PlainFormula, Preference, Ratio
from forklore.sim.engine.language.scripts import Script, keep_outcome
from forklore.sim.engine.language.setting_formulas import Given, SettingFormula, SettingRatio
from forklore.sim.engine.loading.rulebook import Rulebook
