"""A roll from another tool. Its faces and total are kept, and its formula is never evaluated."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, TypeAlias

from attrs import define

from forklore.events.envelope import Record
from forklore.events.values import replace
from forklore.sim.engine.chance.answers import DiceRolled, Raw, Source
from forklore.sim.engine.chance.requests import Answered, ImpossibleAnswer
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.kit import About, Step
from forklore.sim.systems.blocks.basics.rules import basics

ACTION = "imported-roll"
OPTIONS = "import-options"
SECRET_NOTE = "secret-note"
SHEET = "rolls"
"""The `source` of a roll from a spreadsheet."""

_CORRECTION = re.compile(r"((?:-?\d{1,9},)*-?\d{1,9},?)?(?:=(-?\d{1,9}))?")
_NOT_A_SUM = re.compile(r"[*/<>]|min|max|mi\d|cs|cf|-\s*\d*d\d")

Kept: TypeAlias = Literal["all", "highest", "lowest", "unknown"]
"""What a roll's faces are: all that were thrown, dropped ones too; the highest or the lowest of
two, the other being lost; or any of those, for all that the source says.
"""


def kept_of(arguments: Mapping[str, Any]) -> Kept:
    """Older logs do not say. There, only Foundry's rolls list `dropped`, and they have every face."""
    kept: Kept = arguments.get("kept") or ("all" if "dropped" in arguments else "unknown")
    return kept


def source_of(arguments: Mapping[str, Any]) -> str:
    """The kind of file that a roll came from. The first release read two, and stored neither."""
    return str(arguments.get("source", "foundry" if "dropped" in arguments else SHEET))


def opens(first: Record) -> bool:
    """Whether the step that begins so is an imported roll, even one that has been corrected since."""
    return first.type == ActionRequested.event_type and first.plain["action"] == ACTION


@define
class _Recorded:
    """A request whose answer is known. A correction is given as its faces, and then its total."""

    actor: str | None
    purpose: str
    roll: DiceRolled
    sides: tuple[int, ...]

    def by_luck(self, key: int) -> Answered:
        return self.roll, None

    def typed(self, text: str) -> Raw:
        """One number is a total, as for any roll. Faces have a comma, and `3,4=9` gives both."""
        found = _CORRECTION.fullmatch(re.sub(r"(?<=\d) +(?=\d)", ",", text).replace(" ", ""))
        if not found or not found[0]:
            raise ImpossibleAnswer("give a total, faces such as 3,4, or both, as in 3,4=9")
        roll, numbers = self.roll, [int(one) for one in (found[1] or "").split(",") if one]
        if found[2]:
            return (*self._checked(numbers or roll.faces), int(found[2]))
        is_total = "," not in found[1]
        if is_total and not roll.faces:
            return (numbers[0],)
        if _NOT_A_SUM.search(roll.expression) or (is_total and len(roll.faces) > 1):
            raise self._needs_both()
        faces = self._checked([roll.faces[0] + numbers[0] - roll.total] if is_total else numbers)
        return (*faces, roll.total + self._counted(faces) - self._counted(roll.faces))

    def given(self, raw: Raw, source: Source) -> Answered:
        if len(raw) != len(self.roll.faces) + 1:
            return self.roll, None
        *faces, total = map(int, raw)
        roll = replace(self.roll, faces=tuple(faces), total=total, dropped=self._dropped(faces))
        return replace(roll, source=source, amended=True), None

    def _checked(self, faces: Sequence[int]) -> Sequence[int]:
        if len(faces) != len(self.roll.faces):
            raise ImpossibleAnswer(
                f"it was imported with {len(self.roll.faces)} of its faces; to give more or fewer, "
                "correct the sheet and import it again"
            )
        for face, was, sides in zip(faces, self.roll.faces, self.sides, strict=False):
            if sides and face != was and not 1 <= face <= sides:
                raise self._needs_both(f"a d{sides} cannot show {face}")
        return faces

    def _needs_both(
        self, why: str = "its faces and total do not follow from each other"
    ) -> ImpossibleAnswer:
        now = f"{','.join(map(str, self.roll.faces))}={self.roll.total}"
        return ImpossibleAnswer(f"{why}; give both faces and total, which are now {now}")

    def _counted(self, faces: Sequence[int]) -> int:
        return sum(faces) - sum(faces[at] for at in self._dropped(faces))

    def _dropped(self, faces: Sequence[int]) -> tuple[int, ...]:
        """Where the lowest or the highest of like dice were dropped, they still are."""
        was, dropped = self.roll.faces, self.roll.dropped
        if tuple(faces) != was and len(set(self.sides)) == 1:
            lost = sorted(face for at, face in enumerate(was) if at in dropped)
            for highest in (False, True):
                if sorted(sorted(was, reverse=highest)[: len(lost)]) == lost:
                    order = sorted(range(len(faces)), key=faces.__getitem__, reverse=highest)
                    return tuple(sorted(order[: len(lost)]))
        return dropped

    def outcomes(self) -> Iterable[tuple[Any, Fraction]]:
        return [(None, Fraction(1))]


@basics.action(ACTION, for_people=True)
def imported_roll(
    step: Step,
    total: int,
    who: str | None = None,
    purpose: str = "roll",
    expression: str = "",
    faces: tuple[int, ...] = (),
    sides: Annotated[tuple[int, ...], About("of each face's die; 0 if unknown")] = (),
    dropped: tuple[int, ...] = (),
    episode: str | None = None,
    date: Annotated[str | None, About("the real date: 2026-03-14")] = None,
    player: Annotated[str | None, About("the person behind `who`")] = None,
    kept: Annotated[Kept | None, About("which of the faces thrown were recorded")] = None,
    unseen: Annotated[tuple[int, ...], About("sides of each die whose face is missing")] = (),
    source: Annotated[str | None, About("the kind of file that it came from")] = None,
    exact: Annotated[str | None, About("the total, if it had a fraction: 17.14")] = None,
    under: Annotated[bool, About("its game wants it low")] = False,
    secret: Annotated[bool, About("it was blind, private or whispered")] = False,
) -> None:
    """Keep a roll as another tool recorded it. `forklore import` makes these."""
    roll = DiceRolled(who, purpose, "import", expression, total, faces, dropped, ())
    step.ask(_Recorded(who, purpose, roll, sides))


@basics.action(OPTIONS, for_people=True)
def import_options(
    step: Step,
    source: Annotated[str, About("its number, or the fingerprint of one of its rows")],
    columns: Mapping[str, str] | None = None,
    die: int | None = None,
    straight: bool | None = None,
    dates: Literal["dmy", "mdy"] | None = None,
    chat: bool | None = None,
    whispers: bool | None = None,
    encoding: str | None = None,
) -> None:
    """Remember how a file was read, for when it comes again. `forklore import` makes these."""


@basics.action(SECRET_NOTE, for_people=True)
def secret_note(step: Step, text: str) -> None:
    """Add a line to the story that recaps, reports and tables leave out."""
    step.emit(NoteMade(None, text))
