import io
import re

import pytest

from forklore import sim
from support.campaigns import SMALL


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


@pytest.mark.parametrize("first", [6, ""])
def test_undo_takes_back_only_the_last_answer_even_if_it_was_enter(forklore, play, first):
    forklore("start tracker --db t.db --seed 1 --set trackers.plan.sides=20")
    play([first, "", "UNDO", "Quit"])
    assert len(answers()) == 1


def test_undo_within_a_step_keeps_the_steps_before_it(forklore, play, here):
    (here / "s.toml").write_text(
        'days = 3\n[counters.gold]\n[[schedule]]\naction = "do"\n'
        'do = [{ action = "roll", expression = "d6" }, { action = "roll", expression = "d8" }]'
    )
    forklore("start s.toml --db t.db")
    play([1, 2, 3, "undo", 4, 5])
    assert [total for _, total in answers()] == [1, 2, 4, 5]


def test_characters_go_by_the_names_that_the_story_gives_them(forklore, play):
    pick = "actions.hear-a-plea.do=let x = choose(x in sides.contacts)\nx.draw(table = 'pleas')"
    forklore("start conspiracy --db t.db --seed 1 --set", pick)
    printed = play(["auto nobody", "Orcan", "auto orcan"], "--roll --auto Ana")
    assert "no character or side 'nobody'" in printed.err
    assert "Famogen or Sigus" in printed.out
    assert printed.out.count("Orcan, ") == 1


def test_show_has_what_the_half_played_step_has_done(forklore, play, here):
    script = "counters.gold += 700 + 77\\ncounters.gold += 1d6"
    (here / "s.toml").write_text(f'schedule = "{script}"\n[counters.gold]')
    forklore("start s.toml --db t.db")
    assert re.search(r"^gold +777$", play(["show", "quit"]).out, re.MULTILINE)


def test_a_mistyped_command_plays_no_day(forklore, play, here):
    (here / "s.toml").write_text("[counters.gold]")
    forklore("start s.toml --db t.db")
    play(["qiut", "show"])
    assert sim.show("t.db").seq == 1


@pytest.mark.parametrize(
    ("expression", "dice", "total"), [("2d6", "3+4", 7), ("4dF", "+,-,0,+", 1), ("d%", "00", 100)]
)
def test_faces_are_typed_as_the_dice_show_them(forklore, play, here, expression, dice, total):
    (here / "s.toml").write_text(f'[[schedule]]\naction = "roll"\nexpression = "{expression}"')
    forklore("start s.toml --db t.db")
    forklore(f"record t.db roll Expression={expression} --dice={dice}")
    play([dice])
    assert answers() == [("person", total)] * 2


def test_a_slip_at_a_roll_is_quoted_as_typed_and_no_total_is_asked_for(forklore, play):
    forklore("start tracker --db t.db")
    assert "'show me' is no roll; type each die's face" in play(["show me"]).err


@pytest.mark.parametrize(
    ("cards", "typed", "drawn"),
    [
        ('"standard"', "the Queen of Hearts", ["QH"]),
        ('"standard"', "10 s", ["10S"]),
        ('"heckadeck"', "king of clouds", ["king-clouds"]),
        ('["the Key", "the Pen"]', "pen", ["the Pen"]),
        ("20", "1 7", []),
    ],
)
def test_a_card_is_typed_as_the_story_says_it(forklore, play, here, cards, typed, drawn):
    (here / "s.toml").write_text(f'[decks.fate]\ncards = {cards}\n[[schedule]]\naction = "draw"')
    forklore("start s.toml --db t.db")
    play([typed])
    assert [event.data["card"] for event in sim.log("t.db", type="card.drawn")] == drawn


@pytest.mark.parametrize("card", ["{}-hearts ", "{} of hearts, "])
def test_a_hand_is_typed_with_spaces_or_commas(forklore, play, card):
    forklore("start heckarpg --db t.db --seed 1")
    play(["".join(map(card.format, range(5)))])
    [dealt] = sim.log("t.db", type="cards.dealt")
    assert list(dealt.data["cards"]) == [f"{rank}-hearts" for rank in range(5)]


def test_do_finds_its_dice_however_they_are_written(forklore, play):
    forklore("start tracker --db t.db")
    play(["do note 'text=Try --dice here'", "do roll expression=2d6 --dice=3,4"])
    assert "Try --dice here" in forklore("replay t.db").out
    assert answers() == [("person", 7)]


def test_it_catches_up_with_someone_who_records_meanwhile(forklore, monkeypatch):
    forklore("start tracker --db t.db --seed 1")

    def replies():
        yield "6"
        sim.record("t.db", "note", {"text": "A knock."})
        yield from ("5", "2", "quit")

    left = replies()
    monkeypatch.setattr("builtins.input", lambda question: next(left))
    printed = forklore("play t.db").out
    assert printed.index("Someone else wrote") < printed.index("A knock.")
    assert answers() == [("person", 6), ("person", 5), ("person", 2)]


TWO_ROLLS = (
    'days = 3\n[counters.gold]\n[[schedule]]\naction = "do"\n'
    'do = [{ action = "roll", expression = "d6" }, { action = "roll", expression = "2d8" }]'
)


def test_a_step_that_is_broken_off_keeps_its_answers(forklore, play, here):
    (here / "s.toml").write_text(TWO_ROLLS)
    forklore("start s.toml --db t.db")
    play([4, "do note text=Knock", "quit"])
    assert "(d6): 4 (answered earlier)" in play(["total:9", 5]).out
    play(["undo", 6, "1 2"])
    assert [total for _, total in answers()] == [4, 9, 6, 3]
    forklore("verify t.db")


def test_an_answer_whose_question_is_gone_is_given_back(forklore, monkeypatch, here):
    (here / "s.toml").write_text(TWO_ROLLS)
    forklore("start s.toml --db t.db")

    def replies():
        yield "4"
        sim.record("t.db", "end-day")
        yield from ("7 8", "quit")

    left = replies()
    monkeypatch.setattr("builtins.input", lambda question: next(left))
    assert "no longer have a question: roll (d6): 4; '7 8'." in forklore("play t.db").out
    assert answers() == []


def test_questions_are_put_in_words_with_the_dice_to_pick_up(forklore, play, here):
    (here / "s.toml").write_text(
        '[counters.gold]\n[[schedule]]\naction = "change"\ncounter = "gold"\n'
        'by = "if(counters.gold > 0, d4, 2d6kl)"'
    )
    forklore("start s.toml --db t.db")
    assert "change (how much): roll 2d6 for if(" in play([]).out


def test_record_takes_yes_and_no(forklore):
    forklore("start tracker --db t.db --set missions.success=0")
    assert "rises" in forklore("record t.db mission success=Yes").out
