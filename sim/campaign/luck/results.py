"""What `luck` returns. The command's JSON has the same names."""

from typing import Literal, TypeAlias

from attrs import frozen

Verdict: TypeAlias = Literal["lucky", "unlucky", "as expected"]


@frozen(kw_only=True)
class Count:
    """How often the faces from `first` to `last` came up, and how often a fair die shows them."""

    first: int
    last: int
    seen: int
    expected: float


@frozen(kw_only=True)
class Streak:
    """The most rolls in a row, from event `seq` on. A fair die's longest is about `usual`."""

    rolls: int
    seq: int
    usual: float


@frozen(kw_only=True)
class DieLuck:
    """One player's throws of one kind of die. `rolls` counts faces, so 2d6 is two.

    Beside them, so many were `missing`; among them, so many are `unsure` of advantage. `fair` is
    None where it cannot be told, and `reason` says why, or else why it is False. `p` bounds the
    chance that fair dice would look as odd anywhere at this table.
    """

    who: str
    name: str
    die: str
    sides: int
    rolls: int
    missing: int
    unsure: int
    mean: float | None
    expected: float | None
    z: float | None
    highest: Count
    lowest: Count
    histogram: tuple[Count, ...]
    hot: Streak | None
    cold: Streak | None
    fair: bool | None
    p: float | None
    reason: str


@frozen(kw_only=True)
class PlayerLuck:
    """All of one player's dice that can be judged. `z` is how many standard deviations they were
    better than fair ones, and `ahead_of` the share of players with fair dice who would have done worse.
    """

    who: str
    name: str
    aliases: tuple[str, ...]
    rolls: int
    dice: int
    z: float | None
    ahead_of: float | None
    verdict: Verdict | None
    reason: str


@frozen(kw_only=True)
class TableLuck:
    """Both are ranked, the luckiest first: `dice` within each size, the most thrown size first.

    Rolls that nobody made are under "". So many rolls were left out as `secrets`.
    """

    players: tuple[PlayerLuck, ...]
    dice: tuple[DieLuck, ...]
    notes: tuple[str, ...]
    secrets: int = 0
