"""An attack or a saving throw, read clause by clause. A sentence counts only if all its clauses do."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import accumulate
from re import Match

from attrs import define, evolve

from forklore.scenarios.stat_blocks.creature import Condition, Effect, Move, Strike
from forklore.scenarios.stat_blocks.prose.harmless import is_harmless
from forklore.scenarios.stat_blocks.prose.wording import (
    NotMeant,
    Phrases,
    Sentence,
    joined,
    require,
)

_JOINT = re.compile(r"[;:]? (?:(?:and|then|but) )?")
_MORE = re.compile("> (and|plus|or) ")
_NEW_SUBJECT = re.compile(" and (the target|it) (is|has|takes) ")
"""After a hit and its save, this may go on from either."""
_HALF = re.compile(r"half (as much |the )?damage")


@define
class Reading:
    """A move so far. What comes next belongs to the last effect while that `is_open`.

    `is_failure` is set from "Failure:" on, when all that follows needs the save to be failed.
    `is_otherwise` is set from the "or" of a save to the end of its sentence.
    `strikes` are the creature's earlier attacks that at most grapple, by name.
    """

    move: Move
    strikes: Mapping[str, Strike]
    is_open: bool = False
    is_failure: bool = False
    is_also: bool = False
    is_otherwise: bool = False

    @property
    def blank(self) -> Move:
        """The move, of which nothing has been said yet."""
        require(self.move.is_idle and not self.move.targets)
        return self.move

    @property
    def strike(self) -> Strike:
        if not self.move.strike:
            raise NotMeant
        return self.move.strike

    @property
    def last(self) -> Effect:
        require(self.move.effects)
        return self.move.effects[-1]

    @property
    def undecided(self) -> Effect:
        """The last effect, which is a save with nothing at stake yet."""
        require(self.last.save and self.last.is_idle)
        return self.last

    @property
    def saved(self) -> Effect:
        """The last effect that allows a save."""
        require(found := [one for one in self.move.effects if one.save])
        return found[-1]

    @property
    def lasting(self) -> list[Condition]:
        """The last effect's conditions that have an end."""
        require(found := [one for one in self.last.conditions if one.name != "prone"])
        return found

    def trial(self) -> "Reading":
        """A copy for the next sentence, which may turn out not to be understood."""
        return evolve(self, move=self.move.copy(), is_open=False, is_also=False, is_otherwise=False)

    def effect(self) -> Effect:
        return self.last if self.is_open else self.begin()

    def begin(self, is_save: bool = False) -> Effect:
        """After a save, plain words do not say whether it must have been failed.

        After an attack's save or its "if", nor does "also", and nor does it before a second save.
        """
        move = self.move
        require(move.strike or move.targets)
        is_after_save = any(one.save for one in move.effects)
        follows = is_after_save and (
            self.is_failure or (self.is_also and not (move.strike or is_save))
        )
        require(follows or not is_after_save or (is_save and move.strike))
        if self.is_also and not (self.is_open or follows):
            require(not any(one.tests for one in move.effects))
        tests = [*self.last.tests] if self.is_open and not follows else []
        move.effects.append(Effect(tests=tests, follows=follows))
        self.is_open = True
        return self.last


clause: Phrases[Callable[[Reading, Match[str]], None]] = Phrases(r"(?=[ .;:])")


def read(move: Move, sentences: list[Sentence], strikes: Mapping[str, Strike]) -> tuple[Move, int]:
    """The move as far as it is understood, and how many whole sentences that took.

    Damage is kept from a sentence that goes on with "and" into what is not understood.
    """
    text, done = joined(sentences), 0
    starts = [0, *accumulate(len(sentence.plain) + 2 for sentence in sentences)]
    reading = Reading(move, strikes)
    while done < len(sentences):
        trial = reading.trial()
        at = _clauses(trial, text, starts[done])
        if text[at] == "." and at > starts[done]:
            reading, done = trial, starts.index(at + 2)
        elif is_harmless(sentences[done].plain):
            done += 1
        else:
            reading = _up_to_damage(reading, text, starts[done], at)
            if _HALF.search(text, starts[done]):
                for effect in reading.move.effects[:1]:
                    effect.flags += ["half"] * bool(effect.save and effect.damage)
            break
    return reading.move, done


def _up_to_damage(reading: Reading, text: str, start: int, stop: int) -> Reading:
    cuts = [found.start() + 1 for found in _MORE.finditer(text, start) if found.start() < stop]
    for cut in reversed(cuts):
        if _clauses(trial := reading.trial(), f"{text[:cut]}. ", start) == cut:
            return trial
    return reading


def _clauses(reading: Reading, text: str, start: int) -> int:
    """Reads as many as it can of one sentence, and gives where the last one ended."""
    at = end = start
    while True:
        for found, meaning in clause.at(text, at):
            with suppress(NotMeant):
                meaning(reading, found)
                end = found.end()
                break
        joint = _JOINT.match(text, end)
        is_unclear = reading.is_otherwise and reading.move.strike and _NEW_SUBJECT.match(text, end)
        if end <= at or not joint or is_unclear:
            return end
        at = joint.end()
