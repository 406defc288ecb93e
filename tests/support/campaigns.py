"""Helpers for testing stored campaigns."""

import sqlite3
from contextlib import closing

import pytest

from forklore.events.envelope import link
from forklore.events.storage.store import Store
from forklore.sim.engine.loading.scenario import Scenario
from support.rules import rules_of

# The built-ins whose bands need so many long runs that only `make calibrate` judges them.
SLOW_TO_JUDGE = ("dgrpg-fight", "dungeon", "runehack", "wishstone")

# It has every kind of answer, groups, follow-ups and a loop of several steps, in few events.
SMALL = """
title = "A small job"
days = 4

[characters.ana]
stats = { prowl = 2 }
[characters.bo]
stats = { prowl = 1 }

[counters.loot]
[counters.alarm]
reset = 0

[trackers.plan]
sides = 12
every = 1

[actions.sneak]
roll = "(actor.prowl)d6kh"
outcomes = [
  { when = "roll.total >= 4", success = true, do = [{ action = "change", counter = "loot", by = "1d3" }] },
  { success = false },
]

[[schedule]]
action = "sneak"
group = "players"
on_failure = [{ action = "draw" }]

[[schedule]]
action = "repeat"
actor = "players"
until = "counters.alarm >= 2"
do = [{ action = "chance", odds = 0.6, on_success = [{ action = "change", counter = "alarm", by = 1 }] }]
"""


def scenario(toml=SMALL, changes=None):
    return Scenario("test", rules_of(toml, changes))


def records(db, branch="main"):
    with Store.open(db) as store:
        return list(store.history(branch))


EVERY_OR_EACH_KIND = ["each kind", pytest.param("every", marks=pytest.mark.calibration)]


def points(log, which):
    """Every event's number, or one for each pair of types between which a point can lie."""
    if which == "every":
        return [record.seq for record in log]
    pairs = zip(log, [*log[1:], log[0]], strict=True)
    return sorted({(a.type, b.type, a.step == b.step): a.seq for a, b in pairs}.values())


def tamper(db, sql, *parameters):
    """What someone with a database editor could do."""
    with closing(sqlite3.connect(db)) as connection, connection:
        for (name,) in connection.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall():
            connection.execute(f"DROP TRIGGER {name}")
        return connection.execute(sql, parameters).fetchall()


def rehash(db):
    """Mend the chain of a file with one branch, as a careful forger would."""
    previous = b""
    for row in tamper(db, "SELECT seq, step, day, type, version, data FROM events ORDER BY id"):
        previous = link(previous, *row)
        tamper(db, "UPDATE events SET hash = ? WHERE seq = ?", previous, row[0])
    tamper(db, "UPDATE heads SET hash = (SELECT hash FROM events WHERE events.seq = heads.seq)")
