"""What every future of a stored campaign takes from its log, where all else is fresh luck."""

from collections.abc import Mapping
from typing import Self

from attrs import evolve, frozen

from forklore.events.values import FrozenMap, freeze
from forklore.sim.campaign.fork.inputs import Given, Inputs, InputStep, gather
from forklore.sim.campaign.fork.reapply import Reapplier
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.chance.dealer import Key
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.core.clock import SettingsChanged
from forklore.sim.engine.play.game import Game


@frozen
class LoggedInputs:
    """The answers so far of a step that the point cuts through, and any later changes.

    `change` has the asker's own settings. They wait for the end of the cut step, and outlast the changes.
    The first `past` events of the cut step are before the point.
    """

    inputs: Inputs
    is_cut: bool
    change: SettingsChanged | None
    has_no_later_answers: bool
    past: int

    @classmethod
    def of(
        cls, timeline: Timeline, seq: int, later: Inputs | None, settings: Mapping[str, object]
    ) -> Self | None:
        """From just after event `seq`. `later` is gathered from the step boundary before that."""
        boundary = timeline.boundary_before(seq)
        if boundary == seq and not (later and (later.steps or later.answers)):
            return None
        asked = freeze(stored(settings))
        change = SettingsChanged(asked, FrozenMap({}), FrozenMap({})) if settings else None
        past = range(boundary + 1, seq + 1)
        inputs = gather(timeline.cursor(boundary), timeline.history.read(boundary + 1, seq), past)
        for answers in inputs.all_answers:
            answers |= {key: given._replace(source="override") for key, given in answers.items()}
        if later:
            inputs.answers |= later.answers
            for step in later.steps:
                if step.seq in past:
                    inputs.steps[0].answers |= step.answers
                    continue
                inputs.steps.append(step)
                if change:
                    place = step.place._replace(after=())
                    inputs.steps.append(InputStep(0, change, place, straight_after=True))
        return cls(inputs, boundary < seq, change, not (later and later.answers), len(past))

    @property
    def within_one_step(self) -> Mapping[Key, Given] | None:
        """Its answers, if all that it has is the beginning of one of the schedule's steps."""
        is_plain = (
            self.is_cut and self.has_no_later_answers and not (self.change or self.inputs.steps)
        )
        answers = self.inputs.answers.values()
        return {given.key: given for given in answers if given.key} if is_plain else None

    def choosing(self, seq: int, option: str) -> Self:
        """With another answer at event `seq`."""
        steps = [evolve(step, answers=dict(step.answers)) for step in self.inputs.steps]
        inputs = evolve(self.inputs, answers=dict(self.inputs.answers), steps=steps)
        inputs.retype(seq, option, "override")
        return evolve(self, inputs=inputs)

    def follow(self, game: Game) -> Reapplier:
        """Play until nothing more is to be taken."""
        player = Reapplier(game, None, self.inputs)
        if self.is_cut:
            player.play_step()
            if self.change:
                player.game.take(self.change)
        while player.is_pending and player.play_step():
            pass
        player.let_go()
        return player
