import pickle
from fractions import Fraction
from typing import NamedTuple

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore.events import DamagedLog, Event, ForkloreError, FrozenMap, event
from forklore.events.codec import Decoder, canonical, encode, labelled
from forklore.events.envelope import Record


@event("test.happened")
class Happened(Event):
    number: int = 0
    flag: bool = False
    text: str | None = None
    odds: FrozenMap[str, Fraction] = FrozenMap()
    words: tuple[str, ...] = ()


def decoded(data, kind="test.happened", version=1):
    return Decoder([Happened]).decode(Record(9, 1, 1, kind, version, data, b""))


@given(
    st.builds(
        Happened,
        st.integers(-(2**53), 2**53),
        st.booleans(),
        st.none() | st.text(),
        st.dictionaries(st.text(), st.fractions()).map(FrozenMap),
        st.lists(st.text()).map(tuple),
    )
)
def test_an_event_comes_back_as_it_went(happened):
    assert decoded(encode(happened, 1, 1).data) == happened


@pytest.mark.parametrize(
    "data",
    [
        '{"number":3.7}',
        '{"number":true}',
        '{"flag":"false"}',
        '{"text":1}',
        '{"words":"abc"}',
        '{"x":1}',
        "{",
    ],
)
def test_nothing_is_converted_silently(data):
    with pytest.raises(DamagedLog, match="event 9"):
        decoded(data)


@pytest.mark.parametrize(("kind", "version"), [("test.unknown", 1), ("test.happened", 2)])
def test_an_unknown_event_is_an_error(kind, version):
    with pytest.raises(ForkloreError, match=f"'{kind}' .version {version}"):
        decoded("{}", kind, version)


def test_floats_cannot_be_stored():
    @event("test.floated")
    class Floated(Event):
        share: float

    with pytest.raises(ForkloreError, match="cannot be stored"):
        encode(Floated(0.5), 1, 1)


@pytest.mark.parametrize(
    "slip",
    [{"number": 0.5}, {"number": True}, {"words": ["a"]}, {"words": {"a"}}, {"text": "\ud800"}],
)
def test_what_would_not_come_back_the_same_is_never_stored(slip):
    with pytest.raises(ForkloreError, match=r"test\.happened event cannot be stored"):
        encode(Happened(**slip), 1, 1)


def test_any_kind_of_state_is_shown_by_its_names():
    class Hand(NamedTuple):
        cards: tuple[str, ...]

    @attrs.frozen
    class Seat:
        hand: Hand
        odds: Fraction

    state = FrozenMap(ana=Seat(Hand(("ace",)), Fraction(1, 3)))
    assert labelled(state) == {"ana": {"hand": {"cards": ["ace"]}, "odds": "1/3"}}


def test_events_and_maps_are_immutable():
    with pytest.raises(AttributeError):
        Happened().number = 1
    counts = FrozenMap(a=1)
    with pytest.raises(TypeError):
        counts["a"] = 2
    assert (counts.set("b", 2), counts.without("a"), counts) == ({"a": 1, "b": 2}, {}, {"a": 1})
    assert pickle.loads(pickle.dumps(counts)) == counts


def test_maps_in_another_order_are_not_equal():
    assert FrozenMap(a=1, b=2) != FrozenMap(b=2, a=1)


def test_equal_values_have_one_canonical_text_whatever_order_a_set_is_in():
    # 0 and 8 collide, so each set keeps the order that it was made in.
    one, other = frozenset([0, 8]), frozenset([8, 0])
    assert list(one) != list(other)
    texts = {canonical(FrozenMap({(1, "é"): (cards, Fraction(1, 3))})) for cards in (one, other)}
    assert texts == {"{(1, '\\xe9'): ([0, 8], '1/3')}"}
