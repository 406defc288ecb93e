"""Finding likely mistakes in expressions. Each test gives its message, or None."""

from collections.abc import Collection
from fractions import Fraction
from itertools import permutations

from forklore.sim.dice.arithmetic import Evaluator
from forklore.sim.dice.syntax import Call, Chain, DiceError, If, Name, Node, Number, Value, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.language.parse.tree import Not, bare, conjuncts

_ROUNDS = "division rounds down here"
_AS_PERCENT = "multiply first, as in 100 * x.hp / x.max_hp"


def rounded_away(comparison: Chain, locals_: Collection[str]) -> str | None:
    """`x.hp / x.max_hp < 0.5`, or `share < 0.5` where that is a local."""
    for one, other in permutations(map(bare, comparison.children()), 2):
        if not _is_decimal(other):
            continue
        if _is_quotient(one):
            return f"{_ROUNDS}, so it cannot be compared with a decimal; {_AS_PERCENT} < 50"
        is_local = isinstance(one, Name) and fold(one.path) in locals_
        if is_local and 0 < (written_number(other) or 0) < 1:
            return (
                f"a local holds a whole number, never a share; {_AS_PERCENT}, and compare with 50"
            )
    return None


def is_a_share(value: Node) -> bool:
    """A quotient by something that is named, with no floor() to say that it is meant to round."""
    chains = (one for one in walk(value) if isinstance(one, Chain))
    bottoms = (bottom for one in chains for sign, bottom in one.rest if sign == "/")
    return _is_quotient(value) and any(isinstance(one, Name) for one in walk(*bottoms))


def share_multiplied(product: Chain, shares: Collection[str]) -> str | None:
    """`share * 100`, where that local was rounded before it could be scaled."""
    factors = [product.first, *(part for sign, part in product.rest if sign == "*")]
    for one in map(bare, factors if _is_scaled(factors) else ()):
        if isinstance(one, Name) and fold(one.path) in shares:
            return (
                f"'{one.path}' was rounded down when it was divided, so a half is 0; {_AS_PERCENT}, "
                "or put floor() round that division"
            )
    return None


def number_as_condition(chain: Chain) -> str | None:
    """`r == 1 or 20`. The chain is of `and` or of `or`."""
    first, *_ = operands = chain.children()
    numbers = [number for number in map(written_number, operands) if number is not None]
    if not numbers:
        return None
    mended = "r == 1 or r == 20"
    match bare(first):
        case Chain(Name(name), ((("==" | "!=") as sign, right),)) if (
            len(numbers) == len(chain.rest) and (compared := written_number(right)) is not None
        ):
            word = " or " if sign == "==" else " and "
            mended = word.join(f"{name} {sign} {_shown(one)}" for one in (compared, *numbers))
    always = f"{_shown(numbers[0])} by itself is always {'true' if numbers[0] else 'false'}"
    return f"{always}; compare on each side of '{chain.rest[0][0]}', as in {mended}"


def written_number(node: Node) -> Value | None:
    match bare(node):
        case Number(number) if not isinstance(number, bool):
            return number
        case Chain(Number(0), (("-", Number(number)),)):
            return -number
    return None


def _shown(number: Value) -> str:
    return str(number if isinstance(number, int) else float(number))


def quotient_as_score(score: Node) -> str | None:
    """Ranked by a share, nearly everyone would tie at 0."""
    if _is_quotient(score):
        return f"{_ROUNDS}, so most would rank alike; {_AS_PERCENT}, or write floor(...)"
    return None


def _is_decimal(node: Node) -> bool:
    match bare(node):
        case Number(number):
            return isinstance(number, Fraction) and number.denominator > 1
        case Chain(Number(0), ((_, operand),)):
            return _is_decimal(operand)
        case Chain(top, (("/", bottom),)):
            over, under = written_number(top), written_number(bottom)
            return bool(over and under and over % under)
    return False


def _is_quotient(node: Node) -> bool:
    """Or one with only a sign or a plain number beside it. One that was scaled up first is not."""
    match chain := bare(node):
        case If(_, then, otherwise):
            return _is_quotient(then) or _is_quotient(otherwise)
        case Call("abs", inner):
            return _is_quotient(inner)
    if not isinstance(chain, Chain):
        return False
    signs = [sign for sign, _ in chain.rest]
    if set(signs) <= {"min", "max"}:
        return any(map(_is_quotient, chain.children()))
    if "/" in signs:
        before = chain.children()[: signs.index("/") + 1]
        return not _is_scaled(before)
    varying = [one for one in chain.children() if not isinstance(one, Number)]
    return set(signs) <= {"+", "-", "*"} and len(varying) == 1 and _is_quotient(varying[0])


def _is_scaled(factors: list[Node]) -> bool:
    for factor in map(bare, factors):
        if isinstance(factor, Number) and factor.value >= 10:
            return True
        is_product = isinstance(factor, Chain) and (
            factor.rest[0][0] == "*" or factor.first == Number(0)
        )
        if is_product and _is_scaled(factor.children()):
            return True
    return False


def needs_them_down(condition: Node, who: str) -> bool:
    """Whether it cannot hold for anyone who is standing."""
    standing = _Standing([f"{fold(who)}.{word}" for word in ("standing", "alive")])
    return any(standing.rules_out(part) for part in conjuncts(condition))


class _Standing(Evaluator):
    def __init__(self, true: Collection[str]) -> None:
        self._true = true
        self._used = False

    def rules_out(self, condition: Node) -> bool:
        self._used = False
        try:
            return not self.value(condition) and self._used
        except DiceError:
            return False

    def other(self, node: Node) -> Value:
        if isinstance(node, Not):
            return not self.value(node.operand)
        if isinstance(node, Name) and fold(node.path) in self._true:
            self._used = True
            return True
        if bare(node) is not node:
            return self.value(bare(node))
        raise DiceError("only playing can tell")
