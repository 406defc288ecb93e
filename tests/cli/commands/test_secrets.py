"""What is made for sharing has no secret in it, unless that is asked for."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from forklore import sim
from forklore.cli.importers.chats import messages
from forklore.cli.importers.merge import sources, stored_rows
from forklore.cli.importers.rows import Options
from forklore.cli.importers.sheets import rolls
from support.explorer import Tab

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def shared(forklore):
    """The text of everything that can be made of t.db to pass on."""

    def shared(flag=""):
        forklore(f"report t.db --out r.html {flag}")
        forklore(f"export t.db --sqlite s.db {flag}")
        with closing(sqlite3.connect("s.db")) as tables:
            dump = "\n".join(tables.iterdump())
        printed = ("recap t.db", "export t.db --csv")
        texts = (forklore(f"{command} {flag}").out for command in printed)
        return [Path("r.html").read_text("utf-8"), dump, *texts]

    return shared


@pytest.fixture
def bring(forklore):
    def bring(text, flags=""):
        Path("given").write_text(text, encoding="utf-8")
        return forklore(f"import given --db t.db --json {flags}").json

    return bring


def foundry(**marks):
    def said(key, who, face, **more):
        dice = [{"faces": 20, "results": [{"result": face}]}]
        rolls = [{"formula": "1d20", "total": face, "terms": dice}] if face else []
        return json.dumps({"_id": key, "speaker": {"alias": who}, "rolls": rolls, **more})

    hidden = [said("b", "Mole", 19, **marks), said("c", "Ana", 0, content="Mole did it", **marks)]
    return "\n".join([said("a", "Ana", 3), *hidden])


def discord(content, room="GuildTextChat"):
    post = {"id": 1, "timestamp": "2026-03-05T19:00:00", "author": {"name": "Avrae"}}
    post |= {"content": content, "mentions": [{"name": "Mole"}]}
    return json.dumps({"guild": {}, "channel": {"type": room}, "messages": [post]})


GROUNDS = (
    '<b>Session started at 2026-03-05 / 19:00</b>\n<font color="#660066">{}</font> [d20 = 19]<br />'
)
TEXT = "[3/5/2026, 7:03:11 PM] {}\n1d20 = {face} = {face}\n"
LOGS = {
    "blind": foundry(blind=True),
    "whispered": foundry(whisper=["gm"]),
    "roll20": '<!DOCTYPE html><html><body><div id="textchat">'
    '<div class="message rollresult private" data-messageid="-a"><span class="by">Mole:</span>'
    '<div class="formula">rolling 1d20</div><div class="diceroll d20"><div class="didroll">19'
    '</div></div><div class="rolled">19</div></div></div></body></html>',
    "tower": GROUNDS.format("Mole: [TOWER] "),
    "unmarked": GROUNDS.format("Mole: "),
    "text": TEXT.format("Mole", face=19),
    "spoiler": discord("||1d20 (19) = `19`||"),
    "direct": discord("1d20 (19) = `19`", "DirectTextChat"),
    "sheet": "who,natural,total,secret,notes\nAna,3,3,,\nMole,19,19,yes,It was Mole",
}


@pytest.mark.parametrize("source", LOGS)
def test_a_secret_roll_is_left_out_and_counted_in_every_source(bring, forklore, source):
    bring(
        LOGS[source], "--with-whispers" + " --rolled-openly Ana" * (source in ("unmarked", "text"))
    )
    for command in ("recap t.db", "luck t.db", "export t.db --csv"):
        printed = forklore(command)
        assert "Mole" not in printed.out
        assert re.search(r"Left out .*1 (secret )?roll", printed.out + printed.err)
        assert "Mole" in forklore(f"{command} --with-secrets").out
    assert "Mole" in forklore("export t.db").out


def test_importing_again_adds_the_mark_on_every_branch_and_keeps_an_amendment(
    bring, forklore, shared
):
    bring(foundry(), "--with-chat")
    forklore("amend t.db 5=18")
    forklore("fork t.db other --at end")
    account = bring(foundry(whisper=["gm"]))
    assert (account["imported"], account["corrected"]) == (0, 2)
    assert [one.data["total"] for one in sim.log("t.db", type="dice.rolled")] == [3, 18]
    assert not any("Mole" in text for text in shared())
    assert all("Mole" in text for text in shared("--with-secrets"))
    assert [one.secrets for one in sim.recap("t.db")] == [2]
    forklore("verify t.db")


def text(*rollers):
    return "".join(TEXT.format(who, face=n) for n, who in enumerate(rollers, 1))


def shared_rolls(branch="main"):
    found = sim.luck("t.db", branch=branch)
    return {one.name: one.rolls for one in found.players}, found.secrets


SHARING = ("recap", "luck", "report --out r.html", "export --csv", "export --sqlite s.db")


@pytest.mark.parametrize("log", [text("Ana", "Mole"), LOGS["unmarked"]], ids=["text", "grounds"])
def test_nothing_is_shared_of_a_log_that_marks_nothing_until_someone_says(bring, forklore, log):
    assert any("--rolled-openly players" in note for note in bring(log)["notes"])
    for command in SHARING:
        printed = forklore(command, "t.db", code=2)
        assert printed.out == ""
        assert "does not say which rolls were secret" in printed.err
        assert "forklore record t.db rolled-openly" in printed.err
    assert {one.name for one in Path().iterdir()} == {"given", "t.db"}
    assert "Mole" in forklore("recap t.db --with-secrets").out


def test_the_players_are_all_but_the_game_master_and_a_list_replaces_them(bring, forklore):
    bring(text(*["Ana"] * 12, "Mole", "Gamemaster"))
    forklore("fork t.db other --at end")
    assert "Ana and Mole rolled" in forklore("record t.db rolled-openly aliases=players").out
    assert [(one.rolls, one.secrets) for one in sim.recap("t.db")] == [(13, 1)]
    forklore("fork t.db later --at end")
    forklore("record t.db rolled-openly aliases=ana")
    assert [(one.rolls, one.secrets) for one in sim.recap("t.db")] == [(12, 2)]
    assert shared_rolls("other") == shared_rolls("later") == ({"Ana": 12}, 2)
    forklore("verify t.db")


def test_what_is_said_at_import_holds_as_the_log_grows_but_for_no_new_name_or_log(bring, forklore):
    bring(text("Ana", "GM"), "--rolled-openly players")
    events = sim.show("t.db").seq
    bring(text("Ana", "GM"), "--rolled-openly players")
    assert sim.show("t.db").seq == events
    account = bring(text("Ana", "GM", "Ana", "Dragon"))
    assert "Left out of what is shared: GM, Dragon." in account["notes"][-1]
    assert shared_rolls() == ({"Ana": 2}, 2)
    bring(GROUNDS.format("Ana: ").replace("2026", "2025"))
    assert "Fantasy Grounds' log does not say" in forklore("luck t.db", code=2).err
    Path("given").write_text(foundry())
    assert "says itself" in forklore("import given --db t.db --rolled-openly Ana", code=2).err


@pytest.fixture
def as_release_1_1(bring, monkeypatch):
    """Imports a log with no marks and no options, as that release stored it."""

    def unmarked(place, key, action, arguments, night, row=messages.Row):
        arguments.pop("secret", None)
        return row(place, key, action.removeprefix("secret-"), arguments, night)

    def bring_unmarked(log, flags=""):
        with monkeypatch.context() as patch:
            patch.setattr(messages, "Row", unmarked)
            patch.setattr(stored_rows, "OPEN", "")
            patch.setattr(sources, "_next_source", lambda _: "")
            patch.setattr(Options, "given", lambda _: {})
            patch.setattr(Options, "over", lambda asked, _: asked)
            bring(log, flags)

    return bring_unmarked


def test_an_earlier_releases_rolls_are_refused_until_they_come_again(
    as_release_1_1, bring, forklore
):
    as_release_1_1(LOGS["blind"])
    forklore("fork t.db other --at end")
    assert "Import that file again" in forklore("recap t.db", code=2).err
    assert bring(LOGS["blind"])["corrected"] == 2
    assert bring(LOGS["blind"])["corrected"] == 0
    assert shared_rolls() == shared_rolls("other") == shared_rolls("main.was-1") == ({"Ana": 1}, 1)


def test_an_earlier_releases_chat_stays_out_until_it_comes_again(as_release_1_1, bring, forklore):
    said = json.dumps({"_id": "d", "speaker": {"alias": "Ana"}, "content": "Hello"})
    as_release_1_1(log := f"{LOGS['whispered']}\n{said}", "--with-whispers")
    forklore("record t.db rolled-openly aliases=Ana")
    [night] = sim.recap("t.db")
    assert (night.notes, "2 notes that may have been whispered" in night.left_out) == ((), True)
    bring(log, "--with-chat")
    assert [one.notes for one in sim.recap("t.db")] == [("Ana: Hello",)]


def test_an_earlier_releases_whisper_stays_out_whatever_else_comes(as_release_1_1, bring, shared):
    def said(key, words, **more):
        return json.dumps({"_id": key, "speaker": {"alias": "Ana"}, "content": words, **more})

    as_release_1_1(said("a", "Psst", whisper=["gm"]), "--with-whispers")
    assert not any("Psst" in one for one in shared())
    bring(said("b", "Hello"), "--with-chat")
    assert not any("Psst" in one for one in shared())
    assert [note for one in sim.recap("t.db") for note in one.notes] == ["Ana: Hello"]


@pytest.mark.parametrize(
    "sheet", ["Character,Total,Notes\nAna,12,Hello", "action,arguments\nnote,text=Hello"]
)
def test_an_earlier_releases_notes_from_a_sheet_are_shared_once_it_comes_again(
    as_release_1_1, bring, forklore, sheet
):
    as_release_1_1(sheet, "--with-chat")
    assert "Hello" not in forklore("export t.db --csv").out
    assert [bring(sheet, "--with-chat")["corrected"] for _ in range(2)] == [1, 0]
    assert "Hello" in forklore("export t.db --csv").out


def test_an_earlier_releases_dice_tower_stays_secret(as_release_1_1, forklore):
    as_release_1_1(GROUNDS.format("Ana: [TOWER] [SKILL] Stealth") + GROUNDS.format("Ana: Hit"))
    forklore("record t.db rolled-openly aliases=players")
    assert shared_rolls() == ({"Ana": 1}, 1)


@pytest.mark.parametrize("page", ["luck", "sessions", "report"])
def test_a_page_asks_who_rolled_openly_and_then_goes_on(bring, here, page):
    bring(text("Ana", "Mole", "Gamemaster"))
    tab = Tab(here / "t.db").go(f"/{page}")
    assert tab.question == "Who rolled in the open?"
    assert re.findall(r'value="(\w+)" checked', tab.html) == ["Ana", "Mole"]
    tab.press("These rolled in the open", **{"alias.1": "Ana"})
    assert "Left out 2 rolls" in tab.html
    assert "Mole" not in tab.html
    assert re.findall(r'value="(\w+)" checked', tab.go("/rolled-openly").html) == ["Ana"]


GAME = """
metrics.best = "sum(c in characters.ana.hand by c.rank)"
metrics.held = "count(c in characters.ana.hand)"
[characters.ana]
[characters.bo]
[decks.pack]
[actions.discard-the-best]
do = "play_card(card = first(c in characters.ana.hand by c.rank))"
[actions.slip]
do = "give_card(card = choose(c in actor.hand by c.rank), target = characters.bo)"
"""


def test_hands_and_passed_cards_stay_hidden_until_they_are_played(forklore, shared):
    Path("game.toml").write_text(GAME)
    forklore("start game.toml --db t.db --seed 987654")
    forklore("record t.db take-cards actor=ana deck=pack cards=4 --dice 2H,5S,9D,QC")
    forklore("record t.db slip actor=ana")
    forklore("record t.db give-card actor=ana target=bo card=5S")
    forklore("record t.db discard-the-best actor=bo")
    forklore("record t.db play-card actor=ana card=2H")
    hidden = re.compile(r"\b(5S|9D|QC|5 of Spades|9 of Diamonds|Queen of Clubs|987654)\b", re.I)
    report, tables, *_ = texts = shared()
    assert [hidden.findall(text) for text in texts] == [[]] * 4
    assert "plays the 2 of hearts" in report
    assert "gives a card to Bo" in report
    assert ("'held'" in tables, "'best'" in tables) == (True, False)
    assert all(map(hidden.search, shared("--with-secrets")))


@pytest.mark.parametrize(
    ("game", "rule"), [("wishstone", "days=1"), ("heckarpg", "heckarpg.face_down=true")]
)
def test_a_built_in_games_face_down_cards_are_in_no_table(forklore, game, rule):
    forklore(f"run {game} --seed 3 --db t.db --set {rule}")
    state = sim.show("t.db").state[game]
    piles = (state.get("players") or state["cards"]).values()
    down = [card for one in piles for pile in ("will", "face_down") for card in one.get(pile, ())]
    draws = [*sim.log("t.db", type="card*")]
    last = {card: e.seq for e in draws for card in e.data.get("cards") or [e.data["card"]]}
    rows = forklore("export t.db --csv").out.splitlines()
    assert down
    assert [card for card in down if f'""{card}""' in "".join(rows[last[card] :])] == []
    assert any(",card" in rows[one.seq] for one in draws)


def test_no_player_is_named_after_an_alias_that_rolled_only_in_secret(bring, forklore):
    def log(**marks):
        lines = map(json.loads, reversed(foundry(**marks).splitlines()))
        return "\n".join(json.dumps(one | {"user": "gm", "_id": n}) for n, one in enumerate(lines))

    bring(log())
    assert [one.name for one in sim.luck("t.db").players] == ["Mole's player"]
    bring(log(blind=True))
    assert [one.name for one in sim.luck("t.db").players] == ["Ana's player"]


def test_an_earlier_releases_sheet_is_refused_until_it_comes_again(bring, forklore, monkeypatch):
    def unmarked(place, key, action, arguments, row=rolls.Row):
        return row(place, key, action, {k: one for k, one in arguments.items() if k != "secret"})

    sheet = "Character,Total,Natural,Secret\nAna,12,10,\nMole,20,18,yes"
    with monkeypatch.context() as patch:
        patch.setattr(rolls, "Row", unmarked)
        bring(sheet)
    assert "Import that file again" in forklore("export t.db --csv", code=2).err
    assert bring(sheet)["corrected"] == 2
    assert shared_rolls() == ({"Ana": 1}, 1)
