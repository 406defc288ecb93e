"""The typed form, into which scripts and formulas are checked.

Its arithmetic is that of dice expressions: `Number`, `Chain`, `If`, `Call` and `Group`. Every name
in it has been found, and every value has its kind. Parts are worked out from left to right.
"""

from collections.abc import Collection
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from forklore.events.errors import suggest
from forklore.sim.dice.arithmetic import EXACTLY
from forklore.sim.dice.dice import Reading
from forklore.sim.dice.syntax import Chain, If, Node, Number, walk
from forklore.sim.dice.templates import Template
from forklore.sim.engine.core.actions import Action
from forklore.sim.engine.core.facts import NUMBER, PERSON, Fact, Kind

MAX_LIST = 100_000
MAX_LOOKS = 10_000_000
MAX_PASSES = 200_000
"""A loop that is still going then is taken never to end, which is an error."""
FORMER_CAP = 1000
"""Where the first language cut a loop short, and played on."""

NEVER_ENDS = f"this loop does not end within {MAX_PASSES:,} passes; give it a way to end, such as a last turn"

TOO_DEEP = "its actions, blocks and brackets together nest too deep"
"""Each has a limit of its own, but one within another can still use up Python's stack."""


def kind_of(node: Node) -> Kind:
    return kind_of(node.then) if type(node) is If else getattr(node, "kind", NUMBER)


class Constant(Node):
    """Text, or a character who is named outright."""

    kind: Kind
    value: str


class Local(Node):
    """Its name starts with $. A named roll has a local for each reading: `$hit.natural`."""

    kind: Kind
    name: str


class AtHand(Node):
    """A name that the action was given: "actor", "target", "card", "args.bonus", "roll.total"."""

    kind: Kind
    name: str


ACTOR = AtHand(PERSON, "actor")


class Read(Node):
    """`written` is the owner as the script has it, for when there turns out to be none."""

    kind: Kind
    fact: Fact
    owner: Node | None = None
    written: str = ""


class Truth(Node):
    """1 for someone, a card, some text or a list with members, and otherwise 0."""

    value: Node


class Required(Node):
    """A number that may be missing, used where one is needed. If it is missing, the run fails."""

    value: Node


class ListOf(Node):
    kind: Kind
    members: tuple[Node, ...]


class Span(Node):
    kind: Kind
    first: Node
    last: Node


class Item(Node):
    """The first is 1."""

    kind: Kind
    source: Node
    index: Node


class Row(ListOf):
    """A row of counters."""


class Has(Node):
    """Whether a list has a member."""

    source: Node
    member: Node


class Switch(Node):
    """The case that a `key` names, among those of `what`: a stat by its folded name, or one of a
    row by its index. Only that case is worked out. With no such case, the run fails.
    """

    kind: Kind
    key: Node
    keys: tuple[str | int, ...]
    cases: tuple[Node, ...]
    what: str


class Occasion(Node):
    """Who rolls, and what for. With no `purpose`, it is that of whoever works the formula out.

    `reason` is for the story, and may have "{target}" in it.
    """

    roller: Local | None
    purpose: str | None
    reason: str | None


class DiceRoll(Node):
    """A roll. `holes` have the value of each of the template's names."""

    kind: Kind
    template: Template
    holes: tuple[Node, ...]
    occasion: Occasion
    reading: Reading = "total"


class StatRoll(Node):
    """A stat or an argument that may hold dice. If it is a plain number, nothing is rolled."""

    kind: Kind
    stat: Read | AtHand
    occasion: Occasion
    reading: Reading = "total"


class Unrolled(Node):
    """Dice as a value. Each of the template's `holes` is a number, or other dice."""

    kind: Kind
    template: Template
    holes: tuple[Node, ...]


class UnrolledStat(Node):
    kind: Kind
    stat: Read


How: TypeAlias = Literal["count", "any", "sum", "max", "min", "first", "random", "choose", "list"]


class Select(Node):
    """A choice's `site` is its key among the strategy's."""

    kind: Kind
    how: How
    source: Node
    member: Local
    condition: Node | None
    score: Node | None
    purpose: str | None
    site: str = ""


def local_of(members: Node) -> str:
    """The local that holds a list, or that of the selection which makes it. Others have none."""
    local = members.member if isinstance(members, Select) else members
    return local.name if isinstance(local, Local) else ""


class Option(Node):
    name: str
    condition: Node | None
    score: Node | None


class Choose(Node):
    """The number of the option that is taken, from 1, or 0 if none is open."""

    purpose: str
    options: tuple[Option, ...]
    site: str = ""

    def paths(self, script: str) -> list[str]:
        """Of its options, given its script's place: `actions.turn.tactic.heal`."""
        choice = f"{script.removesuffix('.do')}.{self.purpose.rpartition('.')[2]}"
        return [f"{choice}.{option.name}" for option in self.options]


class Invoke(Node):
    """An action. `arguments` has those that are the same each time, and `computed` the others.

    Its value is what it `returns`, or else whether it succeeded.
    """

    kind: Kind
    action: Action
    arguments: Any
    roles: tuple[tuple[str, Node], ...]
    computed: tuple[tuple[str, Node], ...]
    returns: bool
    place: str


class Statement(Node):
    """`at` is where it starts in its script's text."""

    at: int


Block: TypeAlias = tuple[Statement, ...]


class Set(Statement):
    local: Local
    value: Node


class SetAtHand(Statement):
    """Changes an argument, or a rule's `result`, for the rest of the script and in its frames."""

    name: str
    value: Node


class SetRoll(Statement):
    """Names a roll. `value` is a throw, a plain number, or an `If` between such."""

    name: str
    value: Node


class Reroll(Statement):
    """The dice for which `condition` holds, or `only_one`: the first of them."""

    name: str
    die: Local
    condition: Node | None
    occasion: Occasion
    only_one: bool = False


class Change(Statement):
    """Sets a counter, or `adds` to it."""

    counter: Read
    value: Node
    adds: bool


class Do(Statement):
    value: Node


class Say(Statement):
    parts: tuple[Node, ...]


class Branch(Statement):
    """The first arm whose condition holds is played."""

    arms: tuple[tuple[Node, Block], ...]
    otherwise: Block = ()


class Loop(Statement):
    """It goes round until a `Break`."""

    body: Block


class Break(Statement):
    pass


class Pause(Statement):
    """The step ends here."""


class Capped(Statement):
    """Reports that a loop has met the `FORMER_CAP`."""


class Endless(Statement):
    """Stops the run, since a loop has had its `MAX_PASSES`."""


class End(Statement):
    """With a `value`, the script succeeds if that is true."""

    success: bool
    value: Node | None = None


def has_effects(node: Node) -> bool:
    """Whether working it out takes luck, a choice or an action."""
    return any(
        type(part) in (DiceRoll, StatRoll, Choose, Invoke)
        or (type(part) is Select and part.how in ("random", "choose"))
        for part in walk(node)
    )


def no_case(key: object, keys: Collection[object], what: str = "") -> str:
    """Why a `Switch` fails, whether that shows in the text or only in play."""
    if isinstance(key, str):
        return f"no stat '{key}' is a number or dice{suggest(key, map(str, keys))}"
    return f"{what} runs from [1] to [{len(keys)}], so it has no [{key}]"


def calls_action(node: Node) -> bool:
    return Invoke in map(type, walk(node))


def is_fractional(node: Node) -> bool:
    """Whether this one node brings in a fraction."""
    if isinstance(node, Chain):
        return any(sign == EXACTLY for sign, _ in node.rest)
    return isinstance(node, Number) and isinstance(node.value, Fraction)
