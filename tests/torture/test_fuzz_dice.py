"""Any text is rolled and solved, or refused by name."""

from hypothesis import strategies as st

from forklore import sim
from forklore.sim.dice.dice import dice
from forklore.sim.dice.syntax import DiceError
from forklore.sim.dice.totals import roll_totalling
from torture.fuzzing import fuzz, mangled

PIECES = [*"d0126%F!()+-*/<>=, .x−²٣İſK\n", "kh", "rr", "ro", "cs", "if", "not ", "min", " and "]
PIECES += [*"{}[]", "df", "d6", "floor(", "/r "]
SMALL = [0, 1, 2, 3, 6]
LARGE = [20, 100, 2000, 10_000, 10**6, 2**53]


def expressions(numbers, room=2):
    number = st.sampled_from(numbers).map(str)
    kinds = st.sampled_from(["kh", "dl", "ro<", "rr", "rr>", "cs>=", "min"])
    modifiers = st.lists(
        st.builds(str.__add__, kinds, number) | st.sampled_from(["!", "!!"]), max_size=2
    )

    def pools(sizes):
        return st.builds("{}d{}{}".format, sizes, number | st.just("F"), modifiers.map("".join))

    if not room:
        return pools(number)
    inner = expressions(numbers, room - 1)
    operator = st.sampled_from(["+", "-", "*", "/", ">=", "==", "and", "or"])
    return st.one_of(
        pools(number),
        pools(inner.map("({})".format)),
        st.builds("({}) {} ({})".format, inner, operator, inner),
        st.builds("max({}, -{})".format, inner, inner),
        st.builds("if({}, {}, {})".format, inner, inner, inner),
        st.builds("{{{}, {}, {}}}dl".format, inner, inner, inner),
        st.builds("round(({}) / 2)".format, inner),
        st.builds("d({})kh({})".format, inner, inner),
    )


def rolled(text):
    try:
        return sim.roll(text, seed=1)
    except DiceError as refusal:
        message = str(refusal)
    assert message.startswith("'")
    return None


def test_any_text_rolls_or_is_refused(size):
    pieces = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
    slips = mangled(expressions(SMALL).map(str.encode)).map(
        lambda text: text.decode(errors="replace")
    )
    fuzz(size(300, 60_000), pieces | slips, lambda text: rolled(text) is not None)


def test_any_dice_are_solved_or_refused(size):
    def solved(text):
        if not (roll := rolled(text)):
            return False
        try:
            odds = sim.odds(text)
            found = roll_totalling(dice(text), roll.total)
        except DiceError as refusal:
            message = str(refusal)
        else:
            assert roll.total in odds.distribution
            assert (0 <= odds.unresolved < 1e-6, found.total) == (True, roll.total)
            return True
        assert "cannot total" not in message
        return False

    numbers = size(SMALL[:4], SMALL * 2 + LARGE)
    fuzz(size(30, 1000), expressions(numbers, room=1), solved)
