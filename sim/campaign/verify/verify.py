"""Checking a whole file: the hash chain, then the rules on the logged answers, and the snapshots."""

from attrs import Factory, define

from forklore.events.errors import DamagedLog
from forklore.events.storage.store import Store
from forklore.sim.campaign.results import Verification
from forklore.sim.campaign.stored.snapshots import save_state
from forklore.sim.campaign.stored.stamps import CheckedCursor
from forklore.sim.campaign.stored.steps import by_step
from forklore.sim.campaign.stored.timeline import MissingSystem, PastChanged, Path, Timeline
from forklore.sim.campaign.verify.rerun import rerun_step
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.story import counted
from forklore.sim.engine.play.game import Game


def verify(db: Path) -> Verification:
    """Check every branch, and name the first bad event. Every bad snapshot is rebuilt.

    A step that other versions of the rules wrote, and that today's do not give, is inconclusive.
    So is all that a user's own rules played, once those have been edited.
    """
    events, found = 0, _Findings()
    try:
        with Store.open(db) as store:
            for checked in store.check():
                events += checked
            store.file.check_pages()
            branches = len(store.branches())
            for line, first in store.lines():
                found.check(Timeline(store, line), first)
    except DamagedLog as damage:
        return Verification(verdict="fail", events=events, message=str(damage), seq=damage.seq)
    rebuilt = counted(found.rebuilt, "damaged or outdated snapshot")
    repairs = f" Rebuilt {rebuilt}." if found.rebuilt else ""
    if found.wrong:
        message = (
            f"{db}: {counted(len(found.wrong), 'snapshot')} held a wrong world, the first after "
            f"event {found.wrong[0]}; the events are sound."
        ) + (repairs or " Verify a copy that can be written to, and it will be mended.")
        return Verification(verdict="fail", events=events, message=message, seq=found.wrong[0])
    if why := found.why_inconclusive():
        message = f"The hash chain of all {events:,} events is whole, but {why}.{repairs}"
        return Verification(verdict="inconclusive", events=events, message=message)
    message = (
        f"All {counted(events, 'event')} on {branches} branch{'es' * (branches != 1)} "
        f"match their hashes, and follow from the rules.{repairs}"
    )
    if found.unstamped:
        message += (
            f" An earlier release did not record the code of [{found.unstamped[0]}], so an edit "
            "to what it makes of those events would not show."
        )
    return Verification(verdict="pass", events=events, message=message)


@define
class _Findings:
    """What the check has found so far. Damage is not kept here, but raised at once."""

    steps: int = 0
    rebuilt: int = 0
    wrong: list[int] = Factory(list)
    not_rerun: str | None = None
    past_changed: str | None = None
    outdated: list[str] = Factory(list)
    edited: list[str] = Factory(list)
    unstamped: list[str] = Factory(list)

    def why_inconclusive(self) -> str | None:
        if self.past_changed:
            return self.past_changed
        if self.not_rerun:
            return f"the rules were not run again: {self.not_rerun}"
        if self.outdated:
            return (
                f"the rules have changed, and now play {len(self.outdated):,} of its "
                f"{counted(self.steps, 'step')} otherwise. The first is at {self.outdated[0]}"
            )
        if self.edited:
            return (
                f"[{self.edited[0]}] has been edited since it played some of them. It still gives "
                "the same events and worlds, so the campaign can go on"
            )
        return None

    def check(self, timeline: Timeline, first: int) -> None:
        try:
            timeline.require_systems()
            self.edited += timeline.edited(first)
            self.unstamped += timeline.unstamped()
            self._rerun(timeline, first)
        except PastChanged as other:
            self.past_changed = self.past_changed or str(other)
        except MissingSystem as missing:
            self.not_rerun = str(missing)
        except InvalidScenario as refusal:
            if not (others := timeline.other_rules(1)):
                raise
            self.not_rerun = f"it used {'; '.join(others)}, which refuses it: {refusal}"

    def _rerun(self, timeline: Timeline, first: int) -> None:
        history = timeline.history
        logged = timeline.cursor(history.step_around(first)[0] - 1, snapshots=not self.wrong)
        game = logged.game()
        kept = set(timeline.store.snapshots.places(history, None, first, len(history)))
        states, is_stamped = {}, isinstance(logged, CheckedCursor)
        for records in by_step(history.read(logged.seq + 1)):
            last = records[-1].seq
            self.steps += 1
            if mismatch := rerun_step(game, records):
                where = f"event {mismatch.seq} of branch '{history.branch}'"
                if not (others := timeline.other_rules(last)):
                    message = f"{where} does not follow from the rules: {mismatch.cause}"
                    raise DamagedLog(f"{timeline.store.path}: {message}", mismatch.seq)
                self.outdated.append(f"{where}; it used {'; '.join(others)}")
                # Later steps start from what the log says happened, and can still be checked.
                timeline.advance(logged, last)
                game = logged.game()
            elif is_stamped:
                timeline.advance(logged, last)
            if last in kept and (true := self._check_snapshot(timeline, last, game)):
                states[last] = true
        if states and timeline.replace_snapshots(states):
            self.rebuilt += len(states)

    def _check_snapshot(self, timeline: Timeline, seq: int, game: Game) -> str | None:
        """The true state, if the snapshot after event `seq` does not hold it."""
        stored = timeline.load_snapshot(seq)
        true = save_state(timeline.rules, game.world, game.progress)
        if stored and save_state(timeline.rules, stored.world, stored.progress) == true:
            return None
        if stored:
            self.wrong.append(seq)
        return true
