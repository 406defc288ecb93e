"""The keys of a scenario that belong to no system."""

from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from typing import Any, Literal

from attrs import frozen

from forklore.sim.engine.chance.luck import SEEDS
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.kinds import Custom
from forklore.sim.engine.config.problems import Problem, shown
from forklore.sim.engine.config.settings import omit_if_default, setting
from forklore.sim.engine.config.spelling import is_new, look_alikes, misspelt
from forklore.sim.engine.core.actions import Team
from forklore.sim.engine.core.clock import MAX_DAYS
from forklore.sim.engine.language.formulas import PlainFormula, Ratio
from forklore.sim.engine.language.scripts import Script
from forklore.sim.engine.language.strategy.plans import Plan
from forklore.sim.engine.loading.named_numbers import NamedNumber


class Changes(Custom):
    """Settings by their dotted paths. A table under a dotted key is a new thing, if there is none such."""

    def __init__(self, data: Any) -> None:
        if not isinstance(data, dict):
            raise ValueError(f'expected {{ "a.setting" = 4 }}, found {shown(data)}')
        self.data, self.place = data, ""

    def settle(self, place: str, binder: Binder) -> None:
        self.place = place

    def fit(self, before: Mapping[str, Any], things: Collection[str]) -> Iterator[Problem]:
        """Spell out each table that alters a thing, and say which names look like slips."""
        self.data = dict(_dotted(self.data, lambda path: is_new(path, before, things)))
        for problem in (
            *misspelt(self.data, before, things),
            *look_alikes(self.data, before, things),
        ):
            yield problem._replace(place=f"{self.place}.{problem.place}")


def _dotted(
    data: dict[str, Any], adds: Callable[[str], bool], above: str = ""
) -> Iterator[tuple[str, Any]]:
    """`{a.b = 1}` and `{"a.b" = 1}` differ in TOML, and mean the same here."""
    for key, value in data.items():
        if isinstance(value, dict) and value and not ("." in key and adds(above + key)):
            yield from _dotted(value, adds, f"{above}{key}.")
        else:
            yield above + key, value


@frozen
class Band:
    """What "balanced" means for one metric, or for the gap between several."""

    metric: str | None = setting(None, "the metric to judge")
    stat: Literal["mean", "pooled", "p5", "p50", "p95", "sd"] | None = omit_if_default(
        None, "mean (the default), pooled, p5, p50, p95 or sd"
    )
    min: Fraction | None = setting(None, "the lowest value that is fine")
    max: Fraction | None = setting(None, "the highest value that is fine")
    change: Changes | None = setting(None, "judge the difference that these settings make")
    variants: dict[str, Changes] = setting({}, "judge the gap between the best and worst of these")
    metrics: tuple[str, ...] = setting([], "judge the gap between the highest and lowest of these")
    tolerance: Fraction | None = setting(None, "how far it may drift from its baseline", min=0)
    stop_early: bool = omit_if_default(
        False, "it has no rare, huge values, so a few runs may decide"
    )
    play: Literal["habit", "best"] = omit_if_default("habit", '"best" judges the best play found')
    who: Team | None = omit_if_default(None, "who looks for it, if there are several sides")
    lower_is_better: bool = omit_if_default(False, "they want the metric low")
    hide: tuple[str, ...] = omit_if_default([], "names that they cannot see")
    search_runs: int | None = omit_if_default(
        None, "the search's budget; by default, to suit the game"
    )

    def __attrs_post_init__(self) -> None:
        is_searching = self.who or self.lower_is_better or self.hide or self.search_runs
        if is_searching and self.play != "best":
            raise ValueError(
                "'who', 'lower_is_better', 'hide' and 'search_runs' are only for best play"
            )
        if (self.metric is None) == (not self.metrics):
            raise ValueError("give 'metric', or else 'metrics' for the gap between several")
        if (self.change is not None) + bool(self.variants) + bool(self.metrics) > 1:
            raise ValueError("give only one of 'change', 'variants' and 'metrics'")
        if 1 in (len(self.variants), len(self.metrics)):
            raise ValueError("a gap needs two or more to lie between")
        if self.min is None and self.max is None and self.tolerance is None:
            raise ValueError("a band needs 'min', 'max' or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("'min' is above 'max'")


@frozen
class TopLevel:
    title: str = setting("", "what the scenario is called")
    seed: int | None = setting(None, "the default seed", min=0, max=SEEDS - 1, starting=True)
    days: int | None = setting(None, "the campaign ends after this many days", min=1, max=MAX_DAYS)
    until: PlainFormula | None = setting(None, "the campaign ends as soon as this holds")
    max_days: int = setting(100_000, "a safety cap on the days of a run", min=1, max=MAX_DAYS)
    setup: Script = setting([], "a script played once, before the first day's", starting=True)
    schedule: Script = setting([], "the script of each day")
    numbers: dict[str, NamedNumber] = omit_if_default({}, "numbers and dice that any rule can read")
    metrics: dict[str, Ratio] = setting({}, "a number of your own to measure in each run")
    balance: dict[str, Band] = setting({}, "what balanced means")
    variants: dict[str, Changes] = omit_if_default({}, "named sets of settings, for sweep to rank")
    strategy: tuple[Plan, ...] = omit_if_default([], "rules that overrule the rules of thumb")

    def last_day(self, open_ended: bool) -> int | None:
        """With no `days` and no `until`, a campaign is one day, unless a table is playing it."""
        return self.days or (None if self.until or open_ended else 1)

    @property
    def changes(self) -> Iterator[Changes]:
        yield from self.variants.values()
        for band in self.balance.values():
            yield from filter(None, (band.change, *band.variants.values()))
