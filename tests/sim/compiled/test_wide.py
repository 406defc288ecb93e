"""The kernel's wide numbers beside Python's."""

from fractions import Fraction
from functools import cache

from hypothesis import example, given
from hypothesis import strategies as st

from forklore.sim.compiled.runtime import Instance
from forklore.sim.compiled.wasm.module import emitted
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.dice.arithmetic import round_half_up

SHARE = """
def share(scale, whole, part, exponent, most):
    top = 1
    looks = 0
    all = power(whole, exponent)
    return rounded_ratio(product(scale, difference(all, power(part, exponent))), all, most)
"""
numbers = st.integers(0, 2**53) | st.integers(0, 20)


@cache
def instance():
    return Instance(emitted(SHARE, {}, {"heap": 0}, kernel().constants["HEAP"], exports=["share"]))


def teardown_module():
    instance.cache_clear()


@given(numbers, numbers.filter(bool), numbers, st.integers(0, 4) | st.integers(0, 300), numbers)
@example(2**53, 2, 1, 54, 2**53)  # a half, exactly
@example(2**53, 2**30, 2**30 - 1, 1000, 2**53)
def test_powers_products_and_differences_are_exact_at_any_size(scale, whole, part, exponent, most):
    part = min(part, whole)
    exact = min(most, round_half_up(scale * (1 - Fraction(part, whole) ** exponent)))
    assert instance().call("share", scale, whole, part, exponent, most) == exact
