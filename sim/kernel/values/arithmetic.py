"""Whole numbers as the interpreter has them, and exact fractions packed into one number."""

from forklore.sim.kernel.machine import (
    MISSING,
    hand_over,
    inline,
    quotient,
    remainder,
    shift,
)

LARGEST = 2**53 - 1
BELOW = 26
"""The bits of a fraction's denominator. The rest are its numerator, and it is in lowest terms."""

measuring: int
has_no_value: int


@inline
def bounded(number: int) -> int:
    """It gives up at half of the interpreter's limit, which takes one test and not two."""
    if shift(number + (1 << 52), 53):
        hand_over()
    return number


@inline
def sure(number: int) -> int:
    if number == MISSING:
        hand_over()
    return number


@inline
def times(left: int, right: int) -> int:
    if shift((left + (1 << 26)) | (right + (1 << 26)), 27):
        require_room_for(left, right)
    return left * right


def require_room_for(left: int, right: int) -> None:
    if left and abs(right) > quotient(LARGEST, abs(left)):
        hand_over()


def by_zero() -> None:
    """It leaves a metric with no value, and is an error anywhere else."""
    global has_no_value
    if not measuring:
        hand_over()
    has_no_value = 1


def divided(left: int, right: int) -> int:
    if not right:
        by_zero()
        return 0
    whole = quotient(left, right)
    return whole - (whole * right != left and (left < 0) != (right < 0))


def fraction(above: int, below: int) -> int:
    if below == 1 and not abs(above) >> (62 - BELOW):  # dividing is slow
        return above << BELOW | 1
    if not below:
        by_zero()
        return 1
    common = abs(below)
    other = abs(above)
    while other:
        rest = remainder(common, other)
        common = other
        other = rest
    above = quotient(above, common if below > 0 else -common)
    below = quotient(abs(below), common)
    if below >> BELOW or abs(above) >> (62 - BELOW):
        hand_over()
    return above << BELOW | below


@inline
def as_fraction(whole: int) -> int:
    if abs(whole) >> (62 - BELOW):
        hand_over()
    return whole << BELOW | 1


@inline
def numerator(packed: int) -> int:
    return packed >> BELOW


@inline
def denominator(packed: int) -> int:
    return packed & ((1 << BELOW) - 1)


def sum_of(left: int, right: int, sign: int) -> int:
    return fraction(
        times(numerator(left), denominator(right))
        + sign * times(numerator(right), denominator(left)),
        denominator(left) * denominator(right),
    )


def product_of(left: int, right: int) -> int:
    above = times(numerator(left), numerator(right))
    return fraction(above, denominator(left) * denominator(right))


def ratio_of(left: int, right: int) -> int:
    above = times(numerator(left), denominator(right))
    return fraction(above, times(denominator(left), numerator(right)))


def lead_of(left: int, right: int) -> int:
    """Above 0 if the first is the greater, and below 0 if the second is."""
    return times(numerator(left), denominator(right)) - times(numerator(right), denominator(left))


def floor_of(packed: int) -> int:
    return divided(numerator(packed), denominator(packed))


def ceil_of(packed: int) -> int:
    return -divided(-numerator(packed), denominator(packed))


def round_of(packed: int) -> int:
    return divided(2 * numerator(packed) + denominator(packed), 2 * denominator(packed))
