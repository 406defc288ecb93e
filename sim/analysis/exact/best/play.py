"""Finding best play, and then following it as any other game is solved."""

from collections.abc import Iterator
from typing import NamedTuple, NoReturn

import numpy as np
from scipy.sparse.csgraph import connected_components

from forklore.events.errors import ForkloreError, Hinted
from forklore.sim.analysis.exact.best.advice import Case, advise
from forklore.sim.analysis.exact.best.decisions import Decisions
from forklore.sim.analysis.exact.best.knowledge import LOCAL, PASSES, Knowledge
from forklore.sim.analysis.exact.best.objective import HIGH, LOW, NoBestPlay, Objective
from forklore.sim.analysis.exact.best.policy import Advice
from forklore.sim.analysis.exact.best.values import Endless, Map, best_legs
from forklore.sim.analysis.exact.budget import Budget
from forklore.sim.analysis.exact.markov.chain import Chain, NoChain
from forklore.sim.analysis.exact.markov.distributions import Measuring
from forklore.sim.analysis.exact.markov.equations import Equations, Flags, Numbers
from forklore.sim.analysis.exact.markov.graph import Misjudged
from forklore.sim.analysis.exact.markov.trial_runs import DAY, FAR_OFF
from forklore.sim.analysis.exact.outcomes import Outcomes
from forklore.sim.analysis.exact.step_by_step import Unrolling
from forklore.sim.engine.core.story import listed
from forklore.sim.engine.core.world import CLOCK, World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.counts import Count

_FIRST_ROUND = 500
_MOST_UNROLLED = 50_000
_OUT_OF_REACH = 10**9
_HOPE = 1e6
"""What has not been explored may be worth this many times as much as any ending that has."""


class Best(NamedTuple):
    outcomes: Outcomes
    policy: tuple[Advice, ...]
    notes: list[str]
    goes_by: list[str]


def best_play(
    start: World, objective: Objective, counts: list[Count], remainder: float, budget: Budget
) -> Best:
    while True:
        counts = [count for count in counts if _cannot_sway_a_choice(count, start)]
        try:
            decisions, more = Decisions(start, objective, counts, budget), _FIRST_ROUND
            while True:
                decisions.expand(more)
                if (play := _Play(decisions, remainder, budget)).is_settled:
                    return Best(play.follow(start), *play.explain(start))
                more = len(decisions.numbers)
        except Misjudged:
            continue
        except NoChain as error:
            if error.count is None:
                raise ForkloreError("the game can go on for ever, whatever is chosen") from None
            counts.remove(error.count)
        except NoBestPlay as error:
            cause, hint = error.args
            raise ForkloreError(cause, hint=hint) from None


def _cannot_sway_a_choice(count: Count, start: World) -> bool:
    """Best play may aim for any value that a rule tells apart, unless it is only a safety cap."""
    cap = _OUT_OF_REACH
    if count.path == DAY:
        cap = Rulebook.of(start).top_level.max_days
    elif count.path[0] == CLOCK and str(count.path[-1]).lstrip(LOCAL).startswith(PASSES):
        cap = FAR_OFF
    return count.is_of_use and count.period == 1 and count.horizon >= max(cap, FAR_OFF) - 1


class _Play:
    """The best that can be told from what has been explored.

    Each side hopes for the most from the rest. It `is_settled` if even so, play all but never gets there.
    """

    def __init__(self, decisions: Decisions, remainder: float, budget: Budget) -> None:
        self._decisions, self._remainder, self._budget = decisions, remainder, budget
        self._known = list(decisions.known)
        moves, self._gains = decisions.moves()
        firsts, wishes = np.array(decisions.first_legs[:-1]), np.array(decisions.wishes, np.intp)
        self._map = Map(moves, np.diff(moves.indptr) == 0, firsts, wishes)
        self._choices = np.flatnonzero(wishes)
        if np.isinf(self._map.distances(np.ones(len(self._gains), dtype=bool))).any():
            raise NoChain(min(decisions.counts, key=lambda count: count.room, default=None))
        self._unexplored = [point for point, _ in decisions.waiting]
        try:
            self._is_best = self._hopeful([*self._unexplored, *decisions.failures])
        except Endless as endless:
            self._refuse_loop(endless.legs)
        # The two sides' hopes may lead round in a circle, until more has been explored.
        taken = self._map.soonest(self._is_best)
        self.is_settled = (
            taken is not None
            and self._stays_known(taken)
            and self._stays_known(self._without_peeking())
        )
        if not self.is_settled and decisions.past_a_cap.issuperset(self._unexplored):
            self._refuse_loop(
                np.flatnonzero(self._is_best) if taken is None else taken[self._visits > 0]
            )

    def follow(self, start: World) -> Outcomes:
        counts, play = self._decisions.counts, self._decisions.played(self._taken)
        reached = np.flatnonzero(self._visits)
        moves = self._map.moves[self._taken[reached]][:, reached]
        parts, _ = connected_components(moves, connection="strong")
        if parts == len(reached) <= _MOST_UNROLLED and not moves.diagonal().any():
            return Unrolling(start, counts, self._remainder, self._budget, play).solve()
        chain = Chain(start, counts, self._remainder / (len(counts) + 3), self._budget, play)
        Measuring(chain, self._budget).into(found := Outcomes(self._remainder))
        return found

    def explain(self, start: World) -> tuple[tuple[Advice, ...], list[str], list[str]]:
        reached = self._choices[self._visits[self._choices] > 0]
        options = (self._taken - self._map.firsts)[reached].tolist()
        cases = map(Case, map(self._knowledge_at, reached), options, self._visits[reached].tolist())
        policy, names_read = advise(list(cases), start)
        notes, metric = list(self._notes(reached, names_read)), self._decisions.objective.metric
        if metric in Rulebook.of(start).metrics.quotients:
            cause = (
                f"This play is best for the mean run's {metric}, and perhaps not for the pooled."
            )
            notes.append(Hinted(cause, "`forklore playtest` looks for that."))
        return policy, notes, names_read

    def _hopeful(self, unknown: list[int]) -> Flags:
        decisions, wishes = self._decisions, self._map.wishes[self._map.owners]
        hope = _HOPE * max(1, np.abs(self._gains).max())
        is_best = np.ones(len(wishes), dtype=bool)
        for wish in {HIGH, LOW} & set(decisions.wishes):
            gains = self._gains.copy()
            is_bounded = decisions.is_yes_or_no and decisions.worth
            gains[self._map.firsts[unknown]] = (wish == HIGH) if is_bounded else wish * hope
            found = best_legs(self._map, gains, self._budget)
            if not unknown:
                return found
            is_best = np.where(wishes == wish, found, is_best)
        return is_best

    def _stays_known(self, taken: Numbers) -> bool:
        """Take these legs. It raises the error of a rule that then fails."""
        decisions, self._taken = self._decisions, taken
        arriving = self._map.moves[taken].T.tocsr()
        self._visits = Equations(arriving).solve(np.eye(1, len(taken))[0])
        negligible = self._remainder / (10 if decisions.is_yes_or_no else _HOPE)
        if self._visits[decisions.failures].sum() > negligible:
            error = decisions.points[max(decisions.failures, key=self._visits.__getitem__)]
            assert isinstance(error, ForkloreError)
            raise error
        return bool(self._visits[self._unexplored].sum() <= negligible)

    def _without_peeking(self) -> Numbers:
        """Choices that look alike to the chooser are made alike, so they must share a best option."""
        whole, choices = self._map, self._choices
        known = np.array([self._decisions.points[point] for point in choices.tolist()], np.intp)
        first_alike = np.arange(len(whole.firsts))
        first_alike[choices] = choices[np.unique(known, return_index=True)[1]][known]
        apart = whole.firsts[first_alike] - whole.firsts
        alike = np.arange(len(whole.owners)) + apart[whole.owners]
        is_shared = np.bincount(alike, ~self._is_best)[alike] == 0
        if (taken := whole.soonest(is_shared)) is not None:
            taken = whole.soonest(whole.only(taken[first_alike] - apart))
        if taken is None:
            is_torn = ~np.logical_or.reduceat(is_shared, whole.firsts)
            torn = np.flatnonzero(is_torn if is_torn.any() else apart)[0]
            raise NoBestPlay(
                f"the best option at {self._knowledge_at(torn).question.purpose} turns on what its "
                "chooser is not shown, such as a local of another script; pass that as an argument "
                "or keep it in a counter if it is no secret",
                hint="or else use `forklore playtest`",
            )
        return taken

    def _notes(self, reached: Numbers, names_read: list[str]) -> Iterator[str]:
        objective, habits, whole = self._decisions.objective, self._decisions.habits, self._map
        sides = {objective.wanted: objective.team, -objective.wanted: objective.rivals}
        if names_read:
            yield Hinted(
                f"Best play goes by {listed(names_read)}.",
                "For anything that players cannot see, use `forklore playtest --hide NAME`.",
            )
        if not len(reached):
            yield "No choice comes up for best play to make."
        else:
            idle = (who for wish, who in sides.items() if who and wish not in whole.wishes)
            yield from (f"'{who}' has no choice to make." for who in idle)
        if habits:
            yield f"Others' choices, and nobody's, keep their rules of thumb: {listed(sorted(habits))}."
        if objective.is_unsaid:
            choosers = {knowledge.question.actor for knowledge in self._known} - {None}
            if len(choosers) > 1:
                yield Hinted(
                    "Every chooser works toward this one aim.",
                    "For rivals, give --for and --against.",
                )
        if (np.add.reduceat(self._is_best, whole.firsts, dtype=int)[reached] > 1).any():
            yield "Of equally good options, it takes the one that can end the game soonest."
        looping = np.flatnonzero(whole.loops(self._is_best))
        wishes = set(whole.wishes[whole.owners[looping]].tolist())
        if {HIGH, LOW} <= wishes:
            self._refuse_loop(looping)
        if wishes:
            yield f"Play could stall for ever, {self._by(looping)}. Only play that ends is counted."

    def _refuse_loop(self, legs: Numbers) -> NoReturn:
        raise NoBestPlay(
            f"best play may never end: it can go on, {self._by(legs)}, until a cap cuts it short; "
            "give that loop a cost or a limit"
        )

    def _by(self, legs: Numbers) -> str:
        whole, taken = self._map, {}
        for leg in legs[whole.wishes[whole.owners[legs]] != 0][:100]:
            question = self._knowledge_at(whole.owners[leg]).question
            taken[question.purpose] = question.options[leg - whole.firsts[whole.owners[leg]]]
        ways = [f"{option} at {purpose}" for purpose, option in taken.items()]
        return f"by taking {listed(ways)}" if ways else "whatever is chosen"

    def _knowledge_at(self, point: int) -> Knowledge:
        number = self._decisions.points[point]
        assert isinstance(number, int)
        return self._known[number]
