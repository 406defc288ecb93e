"""Two branches made ready to compare: where their futures start, and what makes each itself."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from attrs import evolve

from forklore.events.storage.history import History
from forklore.sim.analysis.batches.starting_point import StartingPoint, usable_seq
from forklore.sim.campaign.fork.inputs import Given, Inputs, InputStep, gather
from forklore.sim.campaign.stored.timeline import Point, Timeline
from forklore.sim.campaign.words import some
from forklore.sim.engine.chance.answers import ANSWER_TYPES, FORKLORES
from forklore.sim.engine.core.clock import ActionRequested, SeedChanged, SettingsChanged

K = TypeVar("K")

_SAMPLES = 40


def starting_points(
    sides: Sequence[Timeline], at: Point | None, settings: Sequence[Mapping[str, object]]
) -> tuple[list[StartingPoint], list[str], tuple[float, float]]:
    """Where each side's futures start, what a reader should know of them, and the share of them
    that cannot take all that makes that side itself.
    """
    asked = _first_events(sides, at)
    shared = sides[0].history.shared_with(sides[1].history)
    common = sides[0].boundary_before(max(1, min(shared, *asked)))
    a, b = (_Side(side, seq, common) for side, seq in zip(sides, asked, strict=True))
    notes = [f"Futures start after event {a.first_seq} of {a.name}, and {b.first_seq} of {b.name}."]
    starts, missed = [], []
    for side, other, seq, own in zip((a, b), (b, a), asked, settings, strict=True):
        carried = side.apart_from(other)
        starts.append(StartingPoint.at(side.timeline, seq, own, carried))
        misses = _misses(starts[-1]) if side.later(carried) else []
        notes += side.notes(other, carried, misses)
        missed.append(len(misses) / _SAMPLES)
    return starts, notes, (missed[0], missed[1])


def _first_events(sides: Sequence[Timeline], at: Point | None) -> list[int]:
    if at is not None:
        return [side.resolve(at) for side in sides]
    # From their ends, finished branches would only repeat what `diff` says.
    if any(side.end().clock.ended for side in sides):
        return _just_parted(sides[0].history, sides[1].history)
    return [len(side.history) for side in sides]


def _just_parted(*sides: History) -> list[int]:
    """After the changes of course that part them. If an answer does, each keeps its own."""
    shared = sides[0].shared_with(sides[1])
    starts = [_after_changes(side, shared) for side in sides]
    following = (side.read(seq + 1, seq + 1) for side, seq in zip(sides, starts, strict=True))
    answers = [one.plain for records in following for one in records if one.type in ANSWER_TYPES]
    if len(answers) == len(sides) and answers[0] != answers[1]:
        is_same_question = len({(one["actor"], one["purpose"]) for one in answers}) == 1
        is_given = any(one["source"] == "override" for one in answers)
        if is_same_question and (is_given or max(starts) == shared):
            return [seq + 1 for seq in starts]
    return starts


def _after_changes(history: History, seq: int) -> int:
    changes = (SettingsChanged.event_type, SeedChanged.event_type)
    others = (record for record in history.read(seq + 1) if record.type not in changes)
    return next((record.seq - 1 for record in others), len(history))


class _Side:
    """A branch, and all that came into it from outside after its futures start.

    Two branches' answers can be paired only if both are followed from a boundary in `common`.
    """

    def __init__(self, timeline: Timeline, seq: int, common: int) -> None:
        history = timeline.history
        self.timeline, self.name, self.first_seq = (
            timeline,
            history.branch,
            usable_seq(timeline, seq),
        )
        boundary = timeline.boundary_before(self.first_seq)
        self._inputs = gather(timeline.cursor(boundary), history.read(boundary + 1))
        self._paired = self._inputs.answers
        if common < boundary and self._inputs.answers:
            self._paired = gather(timeline.cursor(common), history.read(common + 1)).answers
        self._steps = dict(_by_identity(self._inputs.steps))
        changes = history.of_type(SettingsChanged.event_type, self.first_seq + 1)
        self._changes = {history.step_around(change.seq)[0] for change in changes}

    def apart_from(self, other: "_Side") -> Inputs:
        """Its settings and overrides, and whatever people did in it and otherwise in `other`."""
        shared = [step.seq for key, step in self._steps.items() if key in other._steps]
        # What people did after the last step in common came of how that branch turned out.
        last = max(shared, default=self.first_seq + 1)
        steps = []
        after: dict[int, tuple[Hashable, ...]] = {}
        for key, step in self._steps.items():
            twin = other._steps.get(key)
            theirs = twin.answers if twin else {}
            answers = self._distinctive(step.answers, theirs)
            differs = other._distinctive(theirs, step.answers) if twin else step.seq <= last
            # It comes after the steps that led to those of its day that are passed over, too.
            place = step.place._replace(after=(*after.get(step.place.day, ()), *step.place.after))
            after = {place.day: place.after}
            if answers or differs or step.seq in self._changes:
                steps.append(evolve(step, place=place, straight_after=False, answers=answers))
                after = {}
        distinctive = {
            given.seq for given in self._distinctive(self._paired, other._paired).values()
        }
        answers_to_schedule = {
            spot: given
            for spot, given in self._inputs.answers.items()
            if given.seq in distinctive
            or (given.source == "override" and given.seq > self.first_seq)
        }
        return Inputs(steps, answers_to_schedule, self._inputs.present)

    def later(self, carried: Inputs) -> list[int]:
        """The events that its futures take, though they come after their start."""
        taken = {step.seq for step in carried.steps}
        taken |= {given.seq for answers in carried.all_answers for given in answers.values()}
        return sorted(seq for seq in taken if seq > self.first_seq)

    def notes(self, other: "_Side", carried: Inputs, misses: list[str]) -> Iterator[str]:
        if later := self.later(carried):
            yield f"Those of {self.name} take its later changes and answers: event {some(later)}."
            if misses:
                yield f"In {len(misses)} of {_SAMPLES} sampled, not all could be taken. {misses[0]}"
        own = (step for key, step in self._steps.items() if key not in other._steps)
        if left := [
            step.seq for step in own if step.seq > self.first_seq and step.seq not in later
        ]:
            yield f"Left to the policies, though only {self.name} has them: event {some(left)}."

    def _distinctive(self, own: Mapping[K, Given], others: Mapping[K, Given]) -> dict[K, Given]:
        """The overrides, and the answers that people gave otherwise on the other branch."""
        return {
            key: given
            for key, given in own.items()
            if given.seq > self.first_seq and given.source not in FORKLORES
            if given.source == "override" or others.get(key, given).raw != given.raw
        }


def _by_identity(steps: Iterable[InputStep]) -> Iterator[tuple[Hashable, InputStep]]:
    """Each under a key that is the same on any branch. A seed means nothing to fresh luck."""
    seen: Counter[Hashable] = Counter()
    for step in steps:
        if isinstance(step.given, ActionRequested | SettingsChanged):
            seen[step.place.day, step.given] += 1
            yield (step.place.day, step.given, seen[step.place.day, step.given]), step


def _misses(start: StartingPoint) -> list[str]:
    """A future may end too soon for a change, or never ask for an answer."""
    players = (start.logged.follow(start.unplayed(n)) for n in range(_SAMPLES) if start.logged)
    misses = []
    for player in players:
        player.finish()
        misses += player.notes[:1]
    return misses
