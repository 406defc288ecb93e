"""What every importer takes and gives: the user's options, and a file's rows."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from hashlib import blake2b
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from attrs import asdict, evolve, field, frozen

from forklore.sim.systems.blocks.basics.imported import Kept

MAX_IMPORT_BYTES = 1000**3
USUAL_DIE = 20


@frozen(kw_only=True)
class Options:
    """The options of `forklore import`. `columns` names headings that would not be found.

    An option that is None keeps the value that it had when the same source was last imported.
    """

    columns: Mapping[str, str] = field(factory=dict)
    die: int | None = None
    straight: bool | None = None
    dates: Literal["dmy", "mdy"] | None = None
    chat: bool | None = None
    whispers: bool | None = None
    encoding: str | None = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, {})}

    def over(self, earlier: "Options") -> "Options":
        """These options, with the `earlier` ones as defaults."""
        headings = {heading.casefold() for heading in self.columns.values()}
        columns = {
            column: heading
            for column, heading in earlier.columns.items()
            if heading.casefold() not in headings and column not in self.columns
        }
        return evolve(evolve(earlier, **self.given()), columns=columns | dict(self.columns))

    def flags_beyond(self, asked: "Options") -> str:
        """The command-line flags for those that were not `asked` for."""
        flags = [f"--map {c}={h}" for c, h in self.columns.items() if c not in asked.columns]
        for name, value in self.given().items():
            if name != "columns" and value and name not in asked.given():
                flag = f"--with-{name}" if name in ("chat", "whispers") else f"--{name}"
                flags.append(flag if value is True else f"{flag} {value}")
        return " ".join(flags)


class Place(NamedTuple):
    """A row or a message by its number, and in a workbook its sheet."""

    number: int
    sheet: str = ""

    def __str__(self) -> str:
        return f"{self.number} of '{self.sheet}'" if self.sheet else str(self.number)


class Night(NamedTuple):
    """A session of play, identified `by` one means. Two with the same means compare by `order`."""

    by: Literal["number", "date", "name"]
    order: tuple[int, ...] = ()
    name: str = ""


class Die(NamedTuple):
    """`sides` is 0 if they are unknown, or do not run from 1."""

    face: int
    sides: int
    dropped: bool = False


class Roll(NamedTuple):
    """`unseen` has the sides of dice whose faces are missing. `under` means that low is good."""

    total: int | Decimal
    expression: str = ""
    dice: Sequence[Die] = ()
    kept: Kept = "all"
    unseen: Sequence[int] = ()
    under: bool = False
    secret: bool = False

    def arguments(self, **about: str | None) -> dict[str, object]:
        """The arguments of the action that records it, without the empty ones."""
        # An accent may be typed as one character or as two, and a name must stay one name.
        optional = {key: text and normalize("NFC", text) for key, text in about.items()} | {
            "expression": self.expression,
            "faces": tuple(die.face for die in self.dice),
            "sides": tuple(die.sides for die in self.dice),
            "dropped": tuple(at for at, die in enumerate(self.dice) if die.dropped),
            "kept": self.kept,
            "unseen": tuple(self.unseen),
            "exact": str(self.total) if self.total % 1 else "",
            "under": self.under,
            "secret": self.secret,
        }
        return {"total": int(self.total)} | {key: value for key, value in optional.items() if value}


class Row(NamedTuple):
    """A ledger's row has a `day`, `dice`, and `arguments` that are still text. Others have a `night`."""

    place: Place
    key: str
    action: str
    arguments: dict[str, object]
    night: Night | None = None
    day: int | None = None
    dice: tuple[str, ...] = ()


class Parsed:
    """A file's rows, with what was skipped or assumed. `unit` is what its places count.

    It `has_ids` if no row of another night can equal one of its own. `unnamed` are the players for
    whom a name was made up. `whispers` has the fingerprints of whispers, imported or not.
    """

    def __init__(self, kind: str, unit: str = "row", has_ids: bool = True) -> None:
        self.kind = kind
        self.unit = unit
        self.rows: list[Row] = []
        self.skipped: dict[str, list[Place]] = defaultdict(list)
        self.assumed: Counter[str] = Counter()
        self.notes: list[str] = []
        self.unread_columns: list[str] = []
        self.has_ids = has_ids
        self.matching_notes: list[str] = []
        self.unnamed: set[str] = set()
        self.whispers: set[str] = set()
        self._seen: Counter[bytes] = Counter()

    def skip(self, place: Place | int, why: str) -> None:
        self.skipped[why].append(Place(place) if isinstance(place, int) else place)

    def fingerprint(self, *content: object) -> str:
        """A row's key, which is the same however the file was saved. Equal rows are numbered.

        Campaigns store it, so what a reader passes for a row must never change.
        """
        digest = blake2b(repr((self.kind, content)).encode(), digest_size=8).digest()
        self._seen[digest] += 1
        return f"{digest.hex()}-{self._seen[digest]}"
