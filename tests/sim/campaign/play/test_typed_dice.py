"""What a person types goes to the roll, card or choice that they meant, wherever they type it."""

import io

import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError
from support.campaigns import scenario
from support.explorer import Tab

DB = "t.db"
TABLE = """
[characters.ana]
powers = ["pyrokinesis"]
[mutation]

[decks.tarot]
cards = ["the Mirror", "Black Sun", "Black", "Sun", "Ana, the Bold"]
[decks.numbered]
cards = 12

[actions.dare]
roll = "d6"
outcomes = [{ do = [{ action = "draw", deck = "standard" }] }]

# She chooses her Intensity, and then rolls.
[actions.leap]
do = [{ action = "check", actor = "ana", stat = "boldly", difficulty = 8 }]
"""


@pytest.fixture(autouse=True)
def started(here):
    sim.start(scenario(TABLE), DB, seed=1)


def given():
    """All that people have given, by the type of its event."""
    fields = {"dice.rolled": "faces", "card.drawn": "card", "choice.made": "choice"}
    return [
        event.data[fields[event.type]]
        for event in sim.log(DB)
        if event.type in fields and event.data["source"] in ("person", "import")
    ]


def test_a_die_in_the_conspiracys_ambush_is_no_choice_of_intensity(forklore):
    sim.start(scenarios.load("conspiracy"), DB, seed=1, overwrite=True)
    forklore(f"record {DB} ambush actor=idris --dice 10")
    assert given() == [[10]]


@pytest.mark.parametrize(
    ("dice", "expected", "notes"),
    [
        ([4], [[4]], []),
        (["choice:4", 7], ["4", [7]], []),
        ([4, 7], ["4", [7]], ["No die took 4"]),
        (["Choice:4"], ["4"], ["Forklore rolled or drew 1 more: check boldly ("]),
        ([0], ["0"], ["No die took 0", "Forklore rolled"]),
        ([], [], []),
    ],
)
def test_a_bare_number_is_a_choice_only_if_no_die_takes_it(dice, expected, notes):
    recorded = sim.record(DB, "leap", dice=dice)
    assert given() == expected
    assert [note[: len(start)] for note, start in zip(recorded.notes, notes, strict=True)] == notes
    assert sim.verify(DB).verdict == "pass"


@pytest.mark.parametrize("dice", [["choice:5"], [7, "choice:4"], [4, 7, 7], [99]])
def test_what_nothing_takes_is_refused(dice):
    with pytest.raises(ForkloreError, match=r"no use for|99"):
        sim.record(DB, "leap", dice=dice)
    assert len(list(sim.log(DB))) == 1


@pytest.mark.parametrize(
    ("line", "dice", "expected"),
    [
        ("draw deck=tarot", "the Mirror", ["the Mirror"]),
        ("draw deck=tarot", "Ana the Bold", ["Ana, the Bold"]),
        ("draw deck=tarot cards=2", "Black Sun the mirror", ["Black Sun", "the Mirror"]),
        ("draw deck=tarot cards=2", "Black, Sun", ["Black", "Sun"]),
        ("draw deck=standard cards=3", "queen of hearts 10 of clubs AS", ["QH", "10C", "AS"]),
        ("draw deck=heckadeck", "the Red Joker", ["joker-red"]),
        ("draw deck=numbered cards=2", "1 12", ["1", "12"]),
        ("dare", "3 4 of spades", [[3], "4S"]),
        ("dare", "4 of spades", ["4S"]),
    ],
)
def test_a_card_goes_by_its_name(forklore, line, dice, expected):
    forklore(f"record {DB} {line} --dice", dice)
    assert given() == expected


def test_a_fork_takes_a_card_by_its_name_too():
    sim.record(DB, "dare", dice=[3, "AS"])
    sim.amend(DB, {next(sim.log(DB, type="card.drawn")).seq: "the queen of hearts"})
    assert given() == [[3], "QH"]


def by_command(forklore, here, monkeypatch):
    return forklore(f"record {DB} dare --dice", "queen of hearts").out


def by_ledger(forklore, here, monkeypatch):
    (here / "ledger.csv").write_text("action,dice\ndare,queen of hearts\n")
    return forklore(f"import ledger.csv --db {DB}").out


def by_form(forklore, here, monkeypatch):
    return Tab(here / DB).go("/record", "POST", action="dare", dice="queen of hearts").html


def by_play(forklore, here, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("do dare --dice queen of hearts\n"))
    return forklore(f"play {DB}").out


@pytest.mark.parametrize("way", [by_command, by_ledger, by_form, by_play])
def test_every_way_of_recording_says_what_the_seed_rolled(way, forklore, here, monkeypatch):
    told = way(forklore, here, monkeypatch)
    [roll] = sim.log(DB, type="dice.rolled")
    assert given() == ["QH"]
    assert f"1 more: dare (d6 = {roll.data['total']}, event {roll.seq})" in told


COPIES = """
characters.ana = {}
decks.spells.cards = [{ name = "Bolt", copies = 2 }, "Ward", "Fizzle"]
schedule = "characters.ana.take_cards(deck = 'spells', cards = 2)"
"""


def drawn():
    return [event.data["card"] for event in sim.log(DB, type="card.drawn")]


def test_the_name_of_a_card_with_copies_takes_any_that_is_left(here):
    sim.start(scenario(COPIES), DB, seed=1, overwrite=True)
    take = {"actor": "ana", "deck": "spells"}
    sim.record(DB, "take-cards", take | {"cards": 2}, dice=["Bolt", "the bolt"])
    assert drawn() == ["Bolt-1", "Bolt-2"]
    with pytest.raises(ForkloreError, match="not in the pile"):
        sim.record(DB, "take-cards", take, dice=["Bolt"])


def test_a_card_that_an_amendment_leaves_to_the_seed_is_listed(forklore, monkeypatch):
    sim.start(scenario(COPIES), DB, seed=1, overwrite=True)
    monkeypatch.setattr("sys.stdin", io.StringIO("Ward\nFizzle\nquit\n"))
    forklore(f"play {DB}")
    first = next(sim.log(DB, type="card.drawn")).seq
    assert "Nobody had made Ana's draw for spells" in " ".join(
        sim.amend(DB, {first: "Fizzle"}).notes
    )
    assert drawn()[1] != "Fizzle"
