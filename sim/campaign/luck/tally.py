"""One pass over a log's rolls, which counts each player's faces by the die that showed them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from attrs import Factory, define

from forklore.sim.campaign.luck.distributions import Distribution, distribution
from forklore.sim.campaign.luck.rolls import Thrown, signs
from forklore.sim.dice.syntax import Faces
from forklore.sim.systems.blocks.basics.imported import Kept, kept_of

_FEW = 0.05
"""At most this share of a die's throws may be in doubt, for it to be judged on the others."""


class Seen(NamedTuple):
    """`sign` is 1 where a high face was lucky, -1 where a low one was, and otherwise 0."""

    actor: str
    kept: Kept
    face: int
    sign: int = 1


@define
class Tally:
    """One player's throws of one die. `order` has each roll as high (1), low (-1) or neither.

    Rolls `from_a_sheet` may have been sorted since they were thrown.
    """

    faces: Faces
    seen: Counter[Seen] = Factory(Counter)
    missing: int = 0
    from_a_sheet: bool = False
    order: "array[int]" = Factory(lambda: array("b"))
    seqs: "array[int]" = Factory(lambda: array("q"))

    @property
    def unsure(self) -> int:
        """How many faces may have had advantage or disadvantage."""
        return sum(times for one, times in self.seen.items() if one.kept == "unknown")

    @property
    def sure(self) -> int:
        return self.seen.total() - self.unsure

    @property
    def scored_faces(self) -> int:
        """How many faces count towards their thrower's luck."""
        return sum(times for one, times in self.seen.items() if one.sign and one.kept != "unknown")

    @property
    def is_complete(self) -> bool:
        return self.are_few(self.missing + self.unsure)

    def are_few(self, doubtful: int) -> bool:
        return doubtful <= _FEW * (self.seen.total() + self.missing)

    def each(self, sure_only: bool = False) -> Iterator[tuple[Distribution, int, int]]:
        """For each face that was seen: its distribution, the face, and its count."""
        for (_, kept, face, _), times in self.seen.items():
            if not sure_only or kept != "unknown":
                yield distribution(self.faces, kept), face, times


@define
class Player:
    """`rolls` are by alias. Nothing says what die was thrown in those `lost`, and those `chosen` are
    a fork's answers, which nobody threw. Nor did anyone throw `forklores`.
    """

    rolls: Counter[str] = Factory(Counter)
    lost: int = 0
    chosen: int = 0
    forklores: int = 0
    dice: dict[Faces, Tally] = Factory(dict)

    def tally(self, faces: Faces) -> Tally:
        if faces not in self.dice:
            self.dice[faces] = Tally(faces)
        return self.dice[faces]


def tally_rolls(
    rolls: Iterable[Thrown],
    player_of: Callable[[str, str | None], str],
    low: Collection[str] = (),
    not_thrown: Collection[str] = (),
) -> dict[str, Player]:
    """Every die thrown counts, dropped ones too, so that advantage is not taken for luck."""
    players: dict[str, Player] = defaultdict(Player)
    for thrown in rolls:
        actor, imported = thrown.roll["actor"] or "", thrown.imported or {}
        player = players[player_of(actor, imported.get("player"))]
        player.rolls[actor] += 1
        if thrown.roll["source"] == "override":
            player.chosen += 1
        elif thrown.roll["source"] in not_thrown:
            player.forklores += 1
        else:
            _add(player, actor, thrown, signs(thrown, low))
    return players


def _add(player: Player, actor: str, thrown: Thrown, ways: list[int]) -> None:
    record, roll, dice, imported = thrown
    kept = "all" if imported is None else kept_of(imported)
    unseen: list[Faces] = [range(1, sides + 1) for sides in (imported or {}).get("unseen", ())]
    # The dice of one roll may be written in any order, so only their sum has a place in the order.
    heights: dict[Faces, float] = defaultdict(float)
    for at, (face, faces) in enumerate(zip(roll["faces"], dice, strict=True)):
        if face not in faces or roll.get("total_only"):
            unseen.append(faces)
        elif faces[0] < faces[-1]:
            how: Kept = "all" if at and kept != "unknown" else kept
            player.tally(faces).seen[Seen(actor, how, face, ways[at])] += 1
            fair = distribution(faces, how)
            heights[faces] += fair.heights[fair.bar(face)] * (how != "unknown")
    for faces, height in heights.items():
        player.dice[faces].order.append((height > 1e-9) - (height < -1e-9))
        player.dice[faces].seqs.append(record.seq)
        player.dice[faces].from_a_sheet |= (imported or {}).get("source") == "rolls"
    for faces in unseen:
        if faces and faces[0] < faces[-1]:
            player.tally(faces).missing += 1
    player.lost += not all(unseen) or (imported is not None and not unseen and not dice)
