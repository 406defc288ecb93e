"""Dice that a chat log holds in a form of its own: cards, rerolls, fractions and percentiles."""

import json
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest

from forklore import sim
from forklore.cli.importers.files.leveldb import live_files


def roll(formula, total, *pools):
    terms = [
        {"class": kind, "faces": sides, "results": [{"result": face} for face in faces]}
        for kind, sides, *faces in pools
    ]
    return {"formula": formula, "total": total, "terms": terms}


def drawn(formula, total, *dice):
    faces = "".join(f'<li class="roll die d{sides}">{face}</li>' for sides, face in dice)
    return (
        f'<div class="dice-roll"><div class="dice-formula">{formula}</div><ol>{faces}</ol>'
        f'<h4 class="dice-total">{total}</h4></div>'
    )


def message(content="", *rolls, key="a"):
    return json.dumps({"_id": key, "speaker": {"alias": "Mo"}, "content": content, "rolls": rolls})


def inline(formula, total, *faces):
    shown = "+".join(f"(<span class='basicdiceroll'>{face}</span>)" for face in faces)
    return f'<span class="inlinerollresult" title="Rolling {formula} = {shown}">{total}</span>'


def roll20(*rolls):
    said = f'<div class="message general" data-messageid="-a"><span class="by">Mo:</span>{"".join(rolls)}'
    return f'<!DOCTYPE html><html><body><div id="textchat">{said}</div></div></body></html>'


def grounds(result):
    return f'<b>Session started at 2026-03-05 / 19:00</b>\n<font color="#660066">Mo: </font> [{result}]<br />'


def text(*lines):
    return "\n".join(["[3/5/2026, 7:03:11 PM] Mo", *lines])


def avrae(result):
    post = {"id": 1, "timestamp": "2026-03-05T19:00:00", "author": {"name": "Avrae"}}
    return json.dumps({"guild": {}, "channel": {}, "messages": [post | {"content": result}]})


HIT, HURT = roll("1d20 + 2", 13, ("Die", 20, 11)), roll("2d6", 7, ("Die", 6, 1, 6))
CARD = drawn("1d20 + 2", 13, (20, 11)) + drawn("2d6", 7, (6, 1), (6, 6))
BOTH = [(13, [11], [20], []), (7, [1, 6], [6, 6], [])]
REROLL = f'<div class="reroll-discard">{drawn("1d20 + 2", 5, (20, 3))}</div>' + drawn(
    "1d20 + 2", 13, (20, 11)
)
LINK = f'<a class="inline-roll inline-result" data-roll="{quote(json.dumps(HURT))}">7</a>'


def percentile(total, units, *tens):
    formula = " + ".join(["1dt"] * len(tens) + ["1d10"])
    return message("", roll(formula, total, ("CoC7DecaderDie", 10, *tens), ("Die", 10, units)))


CASES = {
    "a card": (message(CARD), BOTH),
    "a card of its own rolls": (message(CARD, HIT, HURT), BOTH),
    "a card of one more": (message(CARD, HIT), BOTH),
    "a card with no faces": (message(drawn("1d20 + 2", 13)), BOTH[:1]),
    "a card of plain numbers": (message(drawn("4 + 2", 6), HIT), BOTH[:1]),
    "a link": (message(LINK, HIT), BOTH),
    "a reroll": (message(REROLL, HIT), [(13, [11, 3], [20, 20], [1])]),
    "a card in text": (text("1d20 + 2", "1d20 11 11", "13", "2d6", "2d6 7 1 6", "7"), BOTH),
    "a reroll in text": (
        text("1d20 + 2", "1d20 3 3", "5", "1d20 + 2", "1d20 11 11", "13", "1d20 + 2 = 11 + 2 = 13"),
        [(13, [11, 3], [20, 20], [1])],
    ),
    "a fraction": (message("", roll("1d20 + 0.12", 9.12, ("Die", 20, 9))), [(9, [9], [20], [])]),
    "a fraction in text": (text("1d20 + 0.12 = 9 + 0.12 = 9.12"), [(9, [9], [20], [])]),
    "a fraction in Roll20": (roll20(inline("1d20+.12", 9.12, 9)), [(9, [9], [20], [])]),
    "a fraction in Grounds": (grounds("d20+2.12 = 11.12"), [(11, [9], [20], [])]),
    "00 and 7": (percentile(7, 7, 10), [(7, [7], [100], [])]),
    "30 and 0": (percentile(40, 10, 3), [(30, [30], [100], [])]),
    "00 and 0": (percentile(10, 10, 10), [(100, [100], [100], [])]),
    "a bonus die": (percentile(25, 5, 2, 8), [(25, [25, 9], [100, 10], [1])]),
    "percentile in text": (text("1dt + 1d10 = 60 + 10 = 70"), [(60, [60], [100], [])]),
    "percentile in Grounds": (grounds("d100+d10 = 47"), [(47, [47], [100], [])]),
    "percentile in Avrae": (avrae("1d% (0) + 1d10 (4) = `4`"), [(4, [4], [100], [])]),
    "a lone die subtracted": (grounds("10-d6 = 6"), [(6, [4], [6], [])]),
}


@pytest.mark.parametrize("case", CASES)
def test_every_die_thrown_is_found_once(bring, stored, case):
    log, dice = CASES[case]
    bring(log)
    again = bring(log)
    assert (again["imported"], again["corrected"]) == (0, 0)
    assert [one.dice[:4] for one in stored()] == dice


@pytest.mark.parametrize(
    "log",
    [
        message("", roll("1d20 - 1d4", 7, ("Die", 20, 11), ("Die", 4, 4))),
        message(drawn("1d20 + -1d4[bane]", 7, (20, 11), (4, 4))),
        text("1d20 - 1d4 = 11 - 4 = 7"),
        roll20(inline("1d20-1d4", 7, 11, 4)),
        avrae("1d20 (11) - 1d4 (4) = `7`"),
        'who,formula,natural,total\nMo,1d20-1d4,"11, 4",7',
    ],
)
def test_a_subtracted_die_is_unlucky_when_high_in_every_source(bring, log):
    bring(log)
    [player] = sim.luck("t.db", with_secrets=True).players
    assert player.z == pytest.approx((0.5 / (399 / 12) ** 0.5 - 1.5 / 1.25**0.5) / 2**0.5)


@pytest.mark.parametrize(
    ("before", "now", "counts"),
    [
        (message("", HIT), message(CARD, HIT), (1, 0)),
        (message("", HIT), message(REROLL, HIT), (0, 1)),
        (
            roll20(inline("1d8", 5, 5)),
            roll20(inline("1d20+.12", 9.12, 9), inline("1d8", 5, 5)),
            (1, 0),
        ),
        (message("", roll("1dt + 1d10", 7, ("Die", 10, 10, 7))), percentile(7, 7, 10), (0, 1)),
    ],
)
def test_what_was_read_in_part_is_completed_and_not_doubled(bring, stored, before, now, counts):
    bring(now)
    whole = [one.dice for one in stored()]
    bring(before, "--overwrite")
    account = bring(now)
    assert (account["imported"], account["corrected"]) == counts
    assert [one.dice for one in stored()] == whole


@pytest.fixture
def store(here):
    shutil.unpack_archive(Path(__file__).parent / "files/world.zip", here)
    return here / "ashes/data/messages"


@pytest.mark.usefixtures("no_child")
def test_a_file_that_the_manifest_does_not_list_brings_nothing_back(forklore, stored, store):
    """The log's records are left over here, and only the table's are live."""
    shutil.rmtree(store.with_name("users"))
    (store / "000006.log").rename(store / "000003.log")
    (store / "000009.ldb").write_bytes(b"half a compaction")
    forklore("import ashes --db t.db")
    assert [(one.who, one.total) for one in stored()] == [("Ana", 17), ("Wolf", 4), ("Ana", 23)]


def test_a_table_that_a_later_edit_deletes_is_not_live(store):
    def record(edit):
        return bytes(4) + len(edit).to_bytes(2, "little") + b"\1" + edit

    added = b"".join(bytes([7, 1, number, 9, 1, 65, 1, 66]) for number in (7, 8))
    with (store / "MANIFEST-000004").open("ab") as manifest:
        manifest.write(record(added) + record(bytes([6, 1, 7])))
    for number in (7, 8):
        (store / f"00000{number}.ldb").touch()
    assert [int(file.stem) for file in live_files(store, 10**6)] == [5, 8, 6]


@pytest.mark.parametrize(
    ("lost", "said"), [("MANIFEST-000004", "MANIFEST"), ("000005.ldb", "lacks 000005.ldb")]
)
def test_a_store_that_was_copied_in_part_is_refused(forklore, store, lost, said):
    (store / lost).unlink()
    assert said in forklore("import ashes --db t.db", code=2).err
