"""A log is read in the language that it was played under, and a new change to it in today's."""

import gzip
import json
from pathlib import Path
from unittest.mock import Mock

import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.campaign.play.live import LivePlay
from forklore.sim.campaign.play.unfinished import Task
from forklore.sim.campaign.stored.timeline import opened
from support.campaigns import rehash, tamper

KEPT = Path(__file__).parent / "format_1_release_1.1.0"


@pytest.fixture
def old(here):
    """A table's campaign, with a counter `loot` and the characters Aña and Bo."""
    sim.restore((KEPT / "export.jsonl").read_text("utf-8").splitlines(), "old.db")
    return "old.db"


def test_a_scenario_that_uses_nothing_new_is_stored_as_it_was(old):
    sim.start(scenarios.load(KEPT / "scenario.toml"), "new.db", seed=1)
    then, now = (next(sim.log(db)).data["scenario"] for db in (old, "new.db"))
    # A band that names no `stat` no longer means the mean.
    assert {**now, "balance": None} == {**then, "balance": None}


def last_roll(db):
    return [*sim.log(db, type="dice.rolled")][-1].data


def test_what_is_recorded_now_has_todays_meaning_and_refusals(old):
    sim.record(old, "guest-roll", {"who": "Imp", "expression": "d66"}, dice=[3, 5])
    assert last_roll(old)["total"] == 35
    with pytest.raises(ForkloreError, match="can never apply"):
        sim.record(old, "guest-roll", {"who": "Imp", "expression": "4d6!!>=7"})
    with pytest.raises(ForkloreError, match="did you mean 'loot'"):
        sim.record(old, "set", {"counters.lot.max": 9})
    assert sim.verify(old).verdict == "pass"


def test_an_action_whose_dice_are_asked_for_has_todays_meaning_too(old):
    people = Mock()
    people.is_automatic.return_value = True
    with opened(old, "main") as timeline:
        live = LivePlay(timeline, people)
        arguments = {"who": "Imp", "expression": "d66"}
        live.unfinished.tasks["roll"] = Task(live.game.step.day, live.seq, "guest-roll", arguments)
        live.play("roll")
        live.save()
    assert len(last_roll(old)["faces"]) == 2
    assert sim.verify(old).verdict == "pass"


def test_a_new_change_has_todays_meaning_and_the_rest_keeps_its_own(here):
    kept = json.loads(gzip.decompress((KEPT / "games" / "day.json.gz").read_bytes()))
    sim.restore(kept["export"], "old.db")
    before = sim.show("old.db").metrics
    sim.fork("old.db", "new", at=1, settings={"metrics.last": "day", "title": "Again"})
    after = sim.show("old.db", branch="new").metrics
    assert after == before | {"last": before["days"]}
    for engine in ("python", "compiled"):
        futures = sim.simulate("old.db", branch="new", at=2, runs=2, engine=engine, workers=1)
        assert futures.metrics["last"].mean == futures.metrics["days"].mean
    assert sim.verify("old.db").verdict == "pass"


def test_a_newer_language_is_refused_by_name_and_no_file_can_ask_for_an_older(here):
    sim.run(scenarios.load("starter"), seed=1, db="new.db")
    tamper(
        "new.db", "UPDATE events SET data = json_set(data, '$.versions.language', 9) WHERE seq = 1"
    )
    rehash("new.db")
    with pytest.raises(ForkloreError, match="version 9 of the scenario language"):
        sim.show("new.db")
    with pytest.raises(ForkloreError, match="always read in the latest"):
        scenarios.load("starter", {"language": 1})
