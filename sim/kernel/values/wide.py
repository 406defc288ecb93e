"""Whole numbers of any size, none of them negative, for products that 64 bits cannot hold.

A narrow one is itself. A wide one is minus the place of a list on the heap, which has its digits,
lowest first. So whoever works with them puts `top` back afterwards.
"""

from forklore.sim.kernel.days import look_at
from forklore.sim.kernel.machine import hand_over, inline, quotient, shift
from forklore.sim.kernel.values.lists import heap, new_list, push

DIGIT_BITS = 30
HIGHEST_DIGIT = 2**30 - 1
HIGHEST_NARROW = 2**60

top: int


@inline
def product(left: int, right: int) -> int:
    return long_product(left, right) if shift(left | right, DIGIT_BITS) else left * right


def long_product(left: int, right: int) -> int:
    if left >= 0 and right >= 0 and right <= quotient(HIGHEST_NARROW, max(left, 1)):
        return left * right
    left = digits_of(left)
    right = digits_of(right)
    look_at(heap[left] + heap[right])
    digits = new_list(heap[left] + heap[right])
    for _ in range(heap[left] + heap[right]):
        push(digits, 0)
    for row in range(1, heap[left] + 1):
        carry = 0
        for at in range(heap[right]):
            carry += heap[digits + row + at] + heap[left + row] * heap[right + at + 1]
            heap[digits + row + at] = carry & HIGHEST_DIGIT
            carry >>= DIGIT_BITS
        heap[digits + row + heap[right]] = carry
    while heap[digits] and not heap[digits + heap[digits]]:
        heap[digits] -= 1
    return -digits


def power(base: int, exponent: int) -> int:
    result = 1
    while exponent:
        if exponent & 1:
            result = product(result, base)
        exponent >>= 1
        if exponent:
            base = product(base, base)
    return result


def difference(left: int, right: int) -> int:
    """The first is at least the second."""
    if left >= 0 and right >= 0:
        return left - right
    left = digits_of(left)
    right = digits_of(right)
    digits = new_list(heap[left])
    carry = 0
    for at in range(1, heap[left] + 1):
        carry += heap[left + at] - digit_at(right, at)
        push(digits, carry & HIGHEST_DIGIT)
        carry >>= DIGIT_BITS
    return -digits


def rounded_ratio(above: int, below: int, most: int) -> int:
    """Halves round up. It gives no more than `most`, which is narrow."""
    global top
    if above >= 0 and below >= 0:
        return min(quotient(2 * above + below, 2 * below), most)
    twice = digits_of(product(2, above))
    mark = top
    least = 0
    while least < most:
        guess = (least + most + 1) >> 1
        if exceeds(digits_of(product(2 * guess - 1, below)), twice):
            most = guess - 1
        else:
            least = guess
        top = mark
    return least


@inline
def narrow(number: int) -> int:
    if number < 0:
        hand_over()
    return number


def digits_of(number: int) -> int:
    if number < 0:
        return -number
    digits = new_list(3)
    while number:
        push(digits, number & HIGHEST_DIGIT)
        number >>= DIGIT_BITS
    return digits


@inline
def digit_at(digits: int, at: int) -> int:
    return heap[digits + at] if at <= heap[digits] else 0


def exceeds(left: int, right: int) -> int:
    at = max(heap[left], heap[right])
    while at and digit_at(left, at) == digit_at(right, at):
        at -= 1
    return at and digit_at(left, at) > digit_at(right, at)
