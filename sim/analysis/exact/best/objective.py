"""Who wants a metric high, and who wants it low."""

from typing import Self

from attrs import frozen

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.teams import team_named
from forklore.sim.engine.core.world import View
from forklore.sim.engine.loading.rulebook import Rulebook

HIGH, LOW, INDIFFERENT = 1, -1, 0


class NoBestPlay(Exception):
    """It is no ForkloreError, so that it cannot pass for a failure of the rules."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)


@frozen
class Objective:
    """With no `team`, it is everyone but the `rivals`, and also makes the choices of nobody.

    If it `is_unsaid` whose objective it is, the choosers must all be on one side.
    """

    metric: str
    wanted: int
    team: str | None
    rivals: str | None
    is_unsaid: bool

    @classmethod
    def of(
        cls, rules: Rulebook, metric: str, is_low: bool, team: str | None, rivals: str | None
    ) -> Self:
        is_unsaid = team is None and rivals is None
        if rivals is not None and team_named(rules, rivals) is None:
            raise ForkloreError("--against takes a character, kind or side; try --lower-is-better")
        team = team_named(rules, team)
        if team and team == rivals:
            raise ForkloreError(f"--for and --against cannot both be '{team}'")
        return cls(metric, LOW if is_low else HIGH, team, rivals, is_unsaid)

    def wish_of(self, view: View, actor: str | None) -> int:
        """Whoever is `INDIFFERENT` keeps to their rule of thumb."""
        members = view.rules.cast.members
        is_ours = self.team is None or actor in members(view, self.team)
        if self.rivals is None or actor not in members(view, self.rivals):
            return self.wanted if is_ours else INDIFFERENT
        if is_ours and self.team:
            raise NoBestPlay(f"{actor} belongs to both '{self.team}' and '{self.rivals}'")
        return -self.wanted
