"""A die that a person gave stays in its place in the story, whatever is corrected around it.

The oracles read that place from the story itself: from what a script says, or whose turn began.
"""

import random
import re
from collections import defaultdict
from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.campaign.play.session import session, steps_of
from forklore.sim.engine.chance.requests import RollRequest
from support.campaigns import records, scenario
from support.rules import request

CAST = "[characters.ana]\n[characters.bo]\n[characters.cy]\n[counters.dmg]\n"
SWING = "[actions.swing]\ndo = '''\nif 1d20 >= 12:\n    counters.dmg += 1d8\n'''\n"


def by_hand(db, dice, steps=1000, action=None):
    """Play the day, or one action. `dice` are the faces to type, or a seed to throw them by."""
    luck = random.Random(dice) if isinstance(dice, int) else None

    def person(key, asked):
        if not isinstance(asked, RollRequest):
            return None
        faces = asked.dice.roll(lambda *die: luck.choice(die[2])).faces if luck else (dice.pop(0),)
        return asked.given(faces, "person")

    with session(db) as (table, _):
        game, day = table.game, table.game.step.day
        game.dealer.outside = person
        for played in steps_of(game, request(action, actor="ana")) if action else ():
            table.writer.add(played, game)
        for _ in range(0 if action else steps):
            if game.step.day == day and not game.ended:
                table.writer.add(game.advance(), game)


def rolls(db, branch="main"):
    return [
        (*one.data["faces"], one.data["source"])
        for one in sim.log(db, type="dice.rolled", branch=branch)
    ]


def theirs(*totals):
    return [(total, "person") for total in totals]


@pytest.fixture
def table(tmp_path):
    def start(toml):
        sim.start(scenario(toml), tmp_path / "t.db", seed=1)
        return tmp_path / "t.db"

    return start


@st.composite
def scripts(draw):
    """A script and an action that it calls. Before each roll, they say where in the story it is."""
    numbers = count(1)

    def block(path, who, depth, may_call, is_in_loop=False):
        lines = []
        for _ in range(draw(st.integers(1, 3 if depth else 2))):
            n = next(numbers)
            say = f'say "at {path} {n}"'
            kinds = ["roll", "fall", *["call"] * may_call, *["break"] * is_in_loop]
            loops = ["repeat", "while", "for", "numbers"]
            kind = draw(st.sampled_from(["if", *loops] * bool(depth) + kinds))
            if kind in loops:
                member = f"x{n}" if kind == "for" else who
                name = f"{{x{n}}}" if kind == "for" else f"{{i{n}}}"
                body = block(f"{path} {n}:{name}", member, depth - 1, may_call, True)
            match kind:
                case "roll":
                    head, body = [say, "counters.dmg += 1d6"], []
                case "call":
                    head = [f'say "calling {path} {n}"', f"{who}.deed()", 'say "back"']
                    body = []
                case "fall":
                    head = [say, "if 1d6 > 4:"]
                    body = [f"characters.{draw(st.sampled_from(['bo', 'cy']))}.put_out()"]
                case "break":
                    head, body = [say, "if 1d6 > 4:"], ["break"]
                case "if":
                    head = [say, "if 1d6 > 2:"]
                    body = block(path, who, depth - 1, may_call, is_in_loop)
                case "repeat":
                    head = [f"let i{n} = 0", say, "repeat 1d6 / 2:", f"    i{n} += 1"]
                case "while":
                    head = [f"let i{n} = 0", f"while i{n} < 2:", f"    i{n} += 1"]
                case "numbers":
                    among = [f"m{n} / 2..3", f"[1, 3, 5] if i{n} >= m{n}"]
                    head = [say, f"let m{n} = 1d6", f"for i{n} in {draw(st.sampled_from(among))}:"]
                case _:
                    head = [f"for x{n} in everyone:"]
            lines += [*head, *(f"    {line}" for line in body)]
        return lines

    main = block("", "characters.ana", 2, may_call=True)
    return "\n".join(main), "\n".join(block("", "actor", 1, may_call=False))


def as_said(db, branch="main"):
    """Each roll, under its action's number and what was said before it."""
    found, asked, caller, place = {}, 0, "", None
    for event in sim.log(db, branch=branch):
        asked += event.type == "action.requested"
        if event.type == "note.made" and event.data["text"].startswith("at"):
            place = asked, caller, event.data["text"]
        elif event.type == "note.made":
            caller = event.data["text"].removeprefix("back")
        elif event.type == "dice.rolled":
            assert place not in found
            found[place] = event
    return found


@settings(max_examples=20, phases=[Phase.generate])
@given(scripts(), st.integers(0, 999), st.sampled_from([None, 1000, 3, 6]), st.data())
def test_an_amendment_changes_no_persons_die_in_any_turn_or_action_that_still_happens(
    tmp_path_factory, texts, luck, steps, data
):
    """It is recorded twice as an action, or played as the schedule for so many `steps`."""
    db, (main, deed) = tmp_path_factory.mktemp("table") / "t.db", texts
    toml = f"{CAST}[actions.deed]\ndo = '''\n{deed}\n'''\n"
    script = f"'''\n{main}\n'''\n"
    toml = f"schedule = {script}{toml}" if steps else f"{toml}[actions.main]\ndo = {script}"
    sim.start(scenario(toml), db, seed=1)
    for again in range(1 if steps else 2):
        by_hand(db, luck + again, steps, None if steps else "main")
    if not (before := as_said(db)):
        return
    sim.fork(db, "same", at=1)
    assert records(db, "same") == records(db)

    wrong = data.draw(st.sampled_from(list(before)))
    right = 7 - before[wrong].data["faces"][0]
    amended = sim.amend(db, {before[wrong].seq: [right]})
    if (
        steps and records(db)[-1].type != "day.reset"
    ):  # a die must not be lost because it stopped too soon
        by_hand(db, luck + 1000)
    after = as_said(db)

    assert after.pop(wrong).data["faces"] == [right]
    for place, roll in after.items():
        if place in before:
            assert roll.data == before[place].data
        elif roll.seq <= amended.events:
            assert roll.data["source"] == "seed"
    gone = {roll.seq for place, roll in before.items() if place not in after and place != wrong}
    assert set(map(int, re.findall(r"was event (\d+)", " ".join(amended.notes)))) == gone


def by_turn(db):
    """Each turn's rolls, by who made them and what for. A script's turns are told by their roller."""
    found, turn = defaultdict(list), None
    for event in sim.log(db):
        if event.type.endswith("turn_began"):
            turn = event.data["round"], event.data["actor"]
        elif event.type.endswith("fight_ended"):
            turn = "afterwards"
        elif event.type == "note.made" and event.data["text"].startswith("Round"):
            turn = event.data["text"]
        elif event.type == "dice.rolled" and not event.data["purpose"].endswith("saving_throw"):
            found[turn, event.data["actor"], event.data["purpose"]].append(event)
    return found


@pytest.mark.parametrize("name", ["d20-fight", "dgrpg-fight", "opposed-duel"])
def test_a_fights_dice_stay_in_their_turns(tmp_path, name):
    db = tmp_path / "t.db"
    sim.start(scenarios.load(name), db, seed=1)
    by_hand(db, 1)
    before, compared = by_turn(db), 0
    attacks = [
        one[0] for (turn, *_), one in before.items() if turn and len(one[0].data["faces"]) == 1
    ]
    for number, attack in enumerate(attacks[:4]):
        copy = tmp_path / f"{number}.db"
        copy.write_bytes(db.read_bytes())
        sim.amend(copy, {attack.seq: "face:1"})
        for place, now in by_turn(copy).items():
            then = [(one.data["expression"], one.data["faces"]) for one in before.get(place, ())]
            for roll in (one for one in now if one.seq > attack.seq):
                thrown = roll.data["expression"], roll.data["faces"]
                if roll.data["source"] == "person":
                    assert thrown[1] in [faces for _, faces in then]
                    compared += 1
                else:
                    assert len(now) > len(then) or thrown[0] not in dict(then)
    assert compared > 20


def test_an_action_of_several_steps_keeps_its_own_dice(table):
    db = table(f'{CAST}[actions.burst]\ndo = "repeat 2: counters.dmg += 1d6"')
    sim.record(db, "burst", {"actor": "ana"}, dice=[6, 5])
    sim.record(db, "burst", {"actor": "ana"}, dice=[1, 2])
    dropped = sim.fork(db, "without", drop=[2])
    assert rolls(db, "without") == theirs(1, 2)
    assert dropped.notes[0] == (
        "Left out Ana's roll for dmg (1d6: face 6, total 6; was event 3): its action is dropped."
    )
    sim.amend(db, {2: {"actor": "bo"}})
    assert rolls(db) == theirs(6, 5, 1, 2)
    assert [one.data["actor"] for one in sim.log(db, type="dice")] == ["bo", "bo", "ana", "ana"]


@pytest.mark.parametrize(
    "schedule",
    [
        '"repeat 3: swing()"',
        '"""\nswing()\nswing()\nswing()\n"""',
        '"for x in everyone: swing()"',
        '"let hits = count(x in everyone if swing())"',
        '"let hits = sum(x in everyone if 1d20 >= 12 by 1d8)"',
        '"counters.dmg += if(1d20 > 11, 1d8, 0) + if(1d20 > 11, 1d8, 0) + if(1d20 > 11, 1d8, 0)"',
        '[{ action = "swing" }, { action = "swing" }, { action = "swing" }]',
        '[{ action = "repeat", times = 3, do = [{ action = "swing" }] }]',
        '[{ action = "do", do = [{ action = "swing", group = "players" }] }]',
        '[{ action = "change", counter = "dmg", by = "d8", when = "d20 > 11", group = "players" }]',
    ],
)
def test_a_hit_that_becomes_a_miss_moves_no_later_damage(table, schedule):
    db = table(f"schedule = {schedule}\n{CAST}{SWING}")
    by_hand(db, [15, 8, 16, 1, 18, 2])
    sim.fork(db, "missed", answers={2: "face:2"})
    assert rolls(db, "missed") == [(2, "override"), *theirs(16, 1, 18, 2)]
    sim.amend(db, {2: "face:2"})
    assert rolls(db) == theirs(2, 16, 1, 18, 2)
    sim.amend(db, {2: "face:15"})
    hit, (_, source), *later = rolls(db)
    assert (source, [hit, *later]) == ("seed", theirs(15, 16, 1, 18, 2))
    assert sim.verify(db).verdict == "pass"


@pytest.mark.parametrize(
    ("otherwise", "source"),
    [("+= 1d8 + 1", "person"), ("-= 1d8", "seed"), ("+= 1d4", "seed")],
)
def test_another_branch_takes_a_die_only_for_the_same_roll(table, otherwise, source):
    twice = "    counters.dmg += 1d8\n" * 2
    script = f"if 1d20 == 20:\n{twice}else:\n    counters.dmg {otherwise}"
    db = table(f"schedule = '''\n{script}\n'''\n{CAST}")
    by_hand(db, [20, 3, 4])
    sim.amend(db, {2: 19})
    [damage] = sim.log(db, type="dice.rolled", first=3)
    assert damage.data["source"] == source
    assert source == "seed" or damage.data["faces"] == [3]


def test_a_note_and_the_present_stay_after_their_turn_when_another_turn_comes_or_goes(table):
    script = "if 1d6 > 3: characters.ana.put_out()\nrepeat 9:\n    for x in everyone: x.swing()"
    db = table(f"schedule = '''\n{script}\n'''\n{CAST}{SWING}")

    def story():
        told = (one for one in sim.log(db) if one.type in ("dice.rolled", "note.made"))
        return [one.data.get("text") or one.data["actor"] for one in told if "d8" not in str(one)][
            1:
        ]

    by_hand(db, [6, 1], steps=1)
    sim.record(db, "note", {"text": "tea"})
    by_hand(db, [2, 3], steps=3)
    assert story() == ["bo", "tea", "cy", "bo"]
    with pytest.raises(ForkloreError, match="event 2 cannot be '7'"):
        sim.amend(db, {2: 7})
    sim.amend(db, {2: 1})
    assert story() == ["ana", "bo", "tea", "cy", "ana", "bo"]
    sim.amend(db, {2: 6})
    assert (story(), rolls(db)) == (["bo", "tea", "cy", "bo"], theirs(6, 1, 2, 3))


def test_days_that_are_added_take_no_dice_from_later_ones(table):
    db = table(f'schedule = "counters.dmg += 1d8"\n{CAST}[trackers.plan]\nevery = 1\nsides = 20')
    sim.record(db, "end-day", dice=[11])
    by_hand(db, [7, 12])
    sim.record(db, "end-day", dice=[9])
    sim.amend(db, {2: {"days": 2}})
    first, (_, source), *later = rolls(db)
    assert (source, [first, *later], records(db)[-1].day) == ("seed", theirs(11, 7, 12, 9), 4)


def test_what_forklore_rolled_stays_its_own_and_a_later_action_that_needs_more_is_kept(
    table, forklore
):
    strike = "counters.dmg += 1d100\nif counters.dmg < 150: counters.dmg += 1d100"
    db = table(f"{CAST}[actions.strike]\ndo = '''\n{strike}\n'''")
    sim.record(db, "change", {"counter": "dmg", "by": 200})
    sim.record(db, "strike", {"actor": "ana"}, dice=[10])
    sim.record(db, "strike", {"actor": "ana"})
    _, (seeded, _) = rolls(db)
    sim.amend(db, {2: 0})
    own, (_, source), kept, *_ = rolls(db)
    assert (own, source, kept) == ((10, "person"), "seed", (seeded, "kept"))
    unthrown = [one.seq for one in sim.log(db, type="dice") if one.data["source"] != "person"]
    assert [seq for line in sim.replay(db) for seq in line.by_forklore] == unthrown
    assert "by Forklore" in forklore(f"replay {db}").out
    luck = sim.show(db).luck["ana"]
    assert (luck.dice, luck.mean) == (1, 10)
    [night] = sim.recap(db)
    assert [one.total for one in (*night.best, *night.worst)] == [10]
    assert sim.verify(db).verdict == "pass"


@pytest.mark.parametrize(
    ("script", "dice"),
    [
        ("for i in 1..3 if 1d20 >= 12: counters.dmg += 1d8", [15, 16, 18, 8, 1, 2]),
        ("counters.dmg += sum(i in 1..3 if 1d20 >= 12 by 1d8)", [15, 8, 16, 1, 18, 2]),
        ("for d in [1d20, 1d20, 1d20] if d >= 12: counters.dmg += 1d8", [15, 15, 15, 8, 1, 2]),
        (
            "let hits = list(d in [1d20, 1d20, 1d20] if d >= 12 by d)\n"
            "repeat 2: pass\nfor hit in hits: counters.dmg += 1d8",
            [19, 16, 15, 8, 1, 2],
        ),
    ],
)
def test_a_number_that_is_picked_out_keeps_its_dice_when_another_is_not(table, script, dice):
    db = table(f"{CAST}[actions.swings]\ndo = '''{script}'''")
    by_hand(db, [*dice], action="swings")
    first = next(iter(sim.log(db, type="dice.rolled")))
    assert sim.amend(db, {first.seq: 2}).metrics["counters.dmg"] == 1 + 2
