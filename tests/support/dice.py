"""The slow truth about an expression, and expressions small enough to ask it of."""

from fractions import Fraction

from hypothesis import strategies as st

from forklore.sim.dice.dice import dice


def every_roll(expression, longest=99):
    """The roller itself, on every sequence of faces up to a length, with its chance."""
    waiting = [((), Fraction(1))]
    for faces, chance in waiting:
        left = list(faces)

        def throw(die, attempt, sides, left=left):
            if not left:
                raise LookupError(sides)
            return left.pop(0)

        try:
            yield dice(expression).roll(throw), chance
        except LookupError as more:
            [sides] = more.args
            if len(faces) < longest:
                waiting += [((*faces, face), chance / len(sides)) for face in sides]


pools = st.builds(
    "{}d{}{}{}".format,
    st.sampled_from(["", 0, 2, "(d2)"]),
    st.sampled_from([2, 3, "F", "{0,0,2}", "(d2)"]),
    st.lists(
        st.sampled_from(["kh", "kl2", "dh", "dl", "ro1", "min2", "max1", "kh(d2 - 1)"]), max_size=2
    ).map("".join),
    st.sampled_from(["", "", "cs>=2", "cs>=2df=1", "cs<(d2 + 1)"]),
)
_SHAPES = [
    *("{} + d2", "d2 * {}", "if(d2 > 1, {}, 5)", "d2 > 1 and {}", "min({}, d3)", "{} or d2 > 1"),
    *("round({} / 2 * d2)", "abs({} - 2)", "{{{}, d2 + 1}}kh", "{{2, {}, d2}}dhdl", "{{1, 2}}kl + {}"),
    *("{{d2, {}, 1}}kl(d2)cs>=2", "{{{}, d2}}"),
]  # fmt: skip
expressions = pools | st.builds(str.format, st.sampled_from(_SHAPES), pools)
