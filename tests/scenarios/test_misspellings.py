"""A slip of the keyboard makes no new side, suit, counter or character."""

from contextlib import nullcontext

import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError

GAME = """
schedule = '''
counters.friends = count(x in characters.ana.allies)
counters.party = count(x in everyone if x.side == "PARTY " or x.kind == "Orc")
characters.ana.take_cards(deck = "own", cards = 3)
for suit in ["Cups", "Hearts"]:
    counters.suited += count(c in characters.ana.hand if c.suit == suit)
'''
[characters.ana]
side = "Party"
[characters.bo]
side = " party"
[characters.orc]
side = "monsters"
[counters.friends]
[counters.party]
[counters.suited]
[decks.own]
cards = [{ name = "A", suit = "cups" }, { name = "B", suit = "CUPS " }, { name = "C", suit = "HEARTS" }]
"""


@pytest.fixture
def load(here):
    def loaded(text=GAME, settings=None):
        (here / "game.toml").write_text(text)
        return scenarios.load("game.toml", settings)

    return loaded


def figures(game, *names):
    metrics = sim.run(game, seed=1).metrics
    return [metrics[name] for name in names]


def test_letter_case_and_spaces_split_no_side_kind_or_suit(load):
    names = "counters.friends", "counters.party", "counters.suited", "sides.party.alive"
    assert figures(load(), *names) == [2, 3, 3, 2]


def test_a_newcomer_joins_the_side_as_it_is_spelt_already(load):
    sim.start(load(GAME.replace('" party"', '"Party"')), "table.db")
    sim.record("table.db", "add-character", {"id": "cy", "side": "party"})
    assert sim.show("table.db").state["characters"]["cy"]["side"] == "Party"


@pytest.mark.parametrize("side", ["patry", "part", "partyy", "monster"])
def test_a_side_that_is_nearly_another_is_asked_about(load, side):
    with pytest.raises(ForkloreError, match="would be a side of its own; did you mean"):
        load(settings={"characters.bo.side": side})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("one", "other", "named"),
    [("team1", "team2", 0), ("side_a", "side_b", 0), ("a", "b", 0), ("orcs", "ogres", 1)],
)
def test_sides_that_are_meant_to_be_alike(load, one, other, named):
    text = f'[characters.x]\nside = "{one}"\n[characters.y]\nside = "{other}"\n'
    text += f'[metrics]\nlead = "sides.{one}.alive - sides.{other}.alive"' * named
    assert figures(load(text), f"sides.{one}.alive", f"sides.{other}.alive") == [1, 1]


def test_a_character_left_with_no_side_is_warned_of(load):
    fight = GAME.replace('side = " party"', "")
    fight += '[metrics]\nlead = "sides.party.alive - sides.monsters.alive"'
    with pytest.warns(match="characters.bo: it is on the side 'players', an enemy of Party and"):
        load(fight)


def test_so_is_one_on_a_third_side_that_no_rule_names(load):
    fight = GAME.replace('side = " party"', 'side = "heroes"')
    fight += '[metrics]\nlead = "sides.party.alive - sides.monsters.alive"'
    with pytest.warns(match="characters.bo: it is on the side 'heroes', an enemy of Party and"):
        load(fight)


@pytest.mark.parametrize("before", ["", "Here it is:\n\n"])
def test_a_markdown_fence_is_named(load, before):
    with pytest.raises(ForkloreError, match="Markdown fence"):
        load(f"{before}```toml\n{GAME}```\n")


def test_a_change_cannot_make_up_an_argument():
    with pytest.raises(
        ForkloreError, match="nothing reads this argument; did you mean 'difficulty'"
    ):
        scenarios.load("d20-fight", {"actions.resist-poison.takes.dificulty": 25})


@pytest.mark.parametrize(
    ("value", "is_refused"),
    [("a / b", True), ("min(1, a / b)", True), ("floor(a / b)", False), ("a / 2", False)],
)
def test_a_share_is_not_rounded_away_in_a_local(load, value, is_refused):
    script = f"let a = 1\nlet b = 2\nlet share = {value}\ncounters.x += share * 100"
    with pytest.raises(ForkloreError, match="'share' was rounded") if is_refused else nullcontext():
        assert figures(load(f"schedule = '''{script}'''\n[counters.x]"), "counters.x") == [0]


@pytest.mark.parametrize(
    "command",
    [
        "simulate d20-fight --set characters.fihgter.stats.ac=25",
        "compare d20-fight --change characters.fihgter.stats.ac=25",
        "sweep d20-fight --vary characters.fihgter.count=1,2",
        "fork f.db other --at 1 --set characters.fihgter.stats.ac=25",
        "record f.db set characters.fihgter.stats.ac=25",
    ],
)
def test_a_misspelt_name_in_a_change_is_refused(command, forklore):
    forklore("start d20-fight --db f.db")
    assert "has no 'fihgter'; did you mean 'fighter'?" in forklore(command, code=2).err


@pytest.mark.parametrize(
    "table",
    [
        '[balance.b]\nmetric = "days"\nmax = 1\nchange = { "counters.freinds.start" = 5 }',
        "[variants.v]\ncounters.freinds.start = 5",
        "[variants.v.counters.freinds]\nstart = 5",
    ],
)
def test_and_so_is_one_in_a_band_or_a_variant(load, table):
    with pytest.raises(ForkloreError, match="has no 'freinds'; did you mean 'friends'"):
        load(GAME + table)


@pytest.mark.parametrize(
    "variant",
    [
        '[variants.v]\n"characters.cyrus" = { side = "party" }',
        '[variants.v]\ncharacters.cyrus = { side = "party" }',
        '[variants.v.characters.cyrus]\nside = "party"',
        '[variants.v.characters.orc]\nside = "party"',
    ],
)
def test_a_whole_table_adds_a_thing_or_alters_the_one_that_is_there(load, variant):
    [point] = sim.sweep(
        load(GAME + variant), {}, metric="counters.friends", runs=2, workers=1
    ).points
    assert point.metrics["counters.friends"].mean == 3


def test_a_whole_table_in_a_change_adds_a_thing_that_later_changes_may_alter(load):
    added = {"counters.luck": {}, "counters.luck.start": 2}
    assert figures(load(settings=added), "counters.luck") == [2]
    assert figures(load().changed(added), "counters.luck") == [2]


@pytest.mark.parametrize("path", ["actions.swing.takes.bonsu", "characters.ana.stats.power"])
def test_nor_can_a_bands_change_make_up_what_nothing_reads(load, path):
    game = f"""
    schedule = "characters.ana.swing()"
    characters.ana.stats.aim = 1
    counters.hits = {{}}
    actions.swing = {{ takes.bonus = 0, do = "counters.hits += actor.aim + args.bonus" }}
    balance.mild = {{ metric = "counters.hits", change = {{ "{path}" = 10 }}, max = 0.1 }}
    """
    with pytest.raises(ForkloreError, match="nothing reads this"):
        sim.check(load(game))
