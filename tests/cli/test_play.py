import io

import pytest

from forklore import sim
from stored import SMALL


@pytest.fixture
def play(forklore, monkeypatch):
    def typed(lines, options=""):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return forklore(f"play t.db {options}")

    return typed


def answers(**filters):
    return [
        (e.data["source"], e.data["total"]) for e in sim.log("t.db", type="dice.rolled", **filters)
    ]


def test_it_takes_typed_dice_saves_each_step_and_resumes(forklore, play):
    forklore("start tracker --db t.db --seed 1")
    printed = play([6, 9, "quit"])
    assert "cannot show 9" in printed.err
    assert "rises to 4" in printed.out
    assert "The campaign is over" in play([1, "undo", 5, 6]).out
    assert answers() == [("person", 6), ("person", 5), ("person", 6)]
    forklore("verify t.db")


def test_enter_leaves_it_to_the_seed_and_a_fork_can_be_played(forklore, play):
    forklore("run tracker --db t.db --seed 1")
    forklore("fork t.db mine --at day:2 --stop")
    play(["", ""], "--branch mine")
    assert answers(branch="mine") == answers()[:3]


def test_characters_can_be_left_to_their_policies_and_actions_recorded(forklore, play, here):
    (here / "s.toml").write_text(SMALL)
    forklore("start s.toml --db t.db --seed 1")
    printed = play(["do note 'text=A knock.'", "2,5", 1, "b"], "--auto bo")
    assert "Ana, sneak: roll 2d6kh" in printed.out
    assert "Bo, sneak" not in printed.out
    assert answers(actor="ana") == [("person", 5), ("person", 1)]
    assert [e.data["choice"] for e in sim.log("t.db", type="choice.made")] == ["bo"]
    assert "A knock." in forklore("replay t.db").out
    forklore("fork t.db same --at 1")
    assert sim.diff("t.db", "main", "same").first_difference is None


def test_an_endless_campaign_waits_between_days(forklore, play, here):
    (here / "s.toml").write_text("[counters.gold]")
    forklore("start s.toml --db t.db")
    play(["", ""])
    assert sim.show("t.db").metrics["days"] == 2


def test_record_keeps_text_as_text_and_knows_characters_by_name(forklore, here):
    (here / "s.toml").write_text('[characters.a]\nname = "Ana Lee"')
    forklore("start s.toml --db t.db")
    forklore("record t.db note text=007 'actor=ana lee'")
    assert next(sim.log("t.db", type="note.made")).data == {"actor": "a", "text": "007"}
