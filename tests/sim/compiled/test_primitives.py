"""Each primitive that exists twice: the kernel's beside the interpreter's."""

from fractions import Fraction
from functools import cache
from math import ceil, floor

from hypothesis import given
from hypothesis import strategies as st

from forklore.sim.compiled.runtime import Instance
from forklore.sim.compiled.wasm.module import emitted
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.dice.arithmetic import OPERATORS, round_half_up
from forklore.sim.dice.syntax import MAX_NUMBER
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.requests import lottery

DAYS_LUCK = """
def nth_key(seed, name, on_day, earlier):
    seed_key = mix(seed + DAY)
    day_before_run = today
    today += 1
    day = on_day
    askers[0] = name
    for _ in range(earlier + 1):
        key = ask(0, 0)
    return key
"""
NAMES = (
    *("nth_key", "mix", "below", "lot", "times", "divided", "fraction", "sum_of", "product_of"),
    *("ratio_of", "lead_of", "floor_of", "ceil_of", "round_of"),
)
BELOW = kernel().constants["BELOW"]

bits = st.integers(0, 2**64 - 1)
numbers = st.integers(-MAX_NUMBER, MAX_NUMBER) | st.integers(-20, 20)
fractions = st.fractions(-1000, 1000, max_denominator=500)


@cache
def instance():
    return Instance(emitted(DAYS_LUCK, {"SLOTS": 1}, {"askers": 0}, 4, exports=NAMES))


def teardown_module():
    instance.cache_clear()


def compiled(name, *arguments):
    return instance().call(name, *((one + 2**63) % 2**64 - 2**63 for one in arguments))


def packed(number):
    return number.numerator << BELOW | number.denominator


@given(bits)
def test_mix(key):
    assert compiled("mix", key) % 2**64 == luck.mix(key)


@given(st.integers(0, luck.SEEDS - 1), st.integers(1, 10**6), st.integers(0, 50))
def test_a_requests_key(seed, day, earlier):
    key = luck.request_key(luck.stream(luck.seed_key(seed), "ana", "sneak"), day, earlier)
    name = luck.name_key("ana", "sneak")
    assert compiled("nth_key", seed, name, day, earlier) % 2**64 == key % 2**64


@given(bits, st.integers(1, 10**6), st.integers(0, 10_000), st.integers(0, 100))
def test_a_die(key, sides, die, attempt):
    assert compiled("below", key, sides, die, attempt) == luck.below(key, sides, die, attempt)


@given(bits, st.integers(1, 2**30), st.integers(1, 2**30 - 1))
def test_a_lottery(key, no, yes):
    result = lottery((("no", no), ("yes", yes))).by_luck(key)
    assert (compiled("lot", key, no + yes) >= no) == (result == "yes")


@given(numbers, numbers)
def test_whole_numbers_are_the_same_or_handed_over(left, right):
    fits = abs(left * right) <= MAX_NUMBER
    assert compiled("times", left, right) == (left * right if fits else None)
    assert compiled("divided", left, right) == (OPERATORS["/"](left, right) if right else None)


@given(fractions, fractions.filter(bool))
def test_fractions(left, right):
    both = packed(left), packed(right)
    assert compiled("sum_of", *both, -1) == packed(left - right)
    assert compiled("product_of", *both) in (packed(left * right), None)
    assert compiled("ratio_of", *both) in (packed(left / right), None)
    assert (compiled("lead_of", *both) > 0) == (left > right)
    rounded = [compiled(f"{how}_of", packed(left)) for how in ("floor", "ceil", "round")]
    assert rounded == [floor(left), ceil(left), round_half_up(left)]


def test_a_fraction_is_in_lowest_terms_or_handed_over():
    assert compiled("fraction", 6, -4) == packed(Fraction(-3, 2))
    assert compiled("product_of", packed(Fraction(2, 3)), packed(Fraction(9, 4))) == 3 << BELOW | 2
    assert compiled("fraction", 1, 2**BELOW) is None
