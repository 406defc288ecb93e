"""The settings that the kernel reads."""

from fractions import Fraction

from forklore.sim.kernel.kit import Formula, Record, Script, Who
from forklore.sim.systems.favours.settings import Groups, Investors, Market, Rumours, Trust


class Errands(Record):
    chance: Fraction
    play: Script
    success: Fraction
    days_out: int
    failure_defaults: bool


class Purse(Record):
    value: int
    search: Formula
    difficulty: int


class Protection(Record):
    stake: int
    chance: Fraction
    play: Script


class Favours(Record):
    policy: str
    base: int
    standing: Fraction
    interest: int
    price: Formula
    market_value: Formula
    due: Formula
    survival: Formula
    income: Formula
    estate: str
    trust: Trust
    errands: Errands
    rumours: Rumours
    groups: Groups
    purse: Purse
    protection: Protection
    market: Market
    investors: Investors


class Sheet(Record):
    """The market is open to one who `deals`."""

    key: str
    favour_policy: str
    deals: bool
    is_measured: bool


rule: Favours
sheets: dict[Who, Sheet]
open_ways: list[str]
preferred: dict[str, list[str]]
all_policies: list[str]
strategy_picks_ious: bool
income_is_flat: bool
