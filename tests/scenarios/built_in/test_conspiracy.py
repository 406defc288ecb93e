"""The flagship campaign. Its `[balance]` checks hold the rates; these hold its wiring."""

from collections import Counter
from functools import cache
from statistics import mean
from typing import NamedTuple

import pytest

from forklore import sim
from forklore.scenarios.files import load
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.systems.favours.events import FavourRefused, IouVoided
from forklore.sim.systems.mechanics.mutation.events import Checked
from support.rules import Table, only

RUNS = 30


class Run(NamedTuple):
    metrics: dict
    events: list


@cache
def rules(*changes):
    return load("conspiracy", dict(changes))._rules


@cache
def runs(*changes):
    tables = (Table(rules(*changes), seed=seed) for seed in range(RUNS))
    return [played(table) for table in tables]


def played(table):
    table.play_days(120)
    return Run(table.rules.measure(table.world), table.events)


def average(metric, *changes):
    return mean(run.metrics[metric] for run in runs(*changes))


def after_setup(*changes):
    table = Table(rules(*changes))
    table.play_days()
    return table


def alert(table, card="10C"):
    """The difficulty of a job. The tens are a storm, which takes 1 off."""
    table.do("scout", [card])
    return table["counters.alert"]


def test_a_typical_campaign_is_long_and_uses_every_system():
    for kind in (
        *("intensity.raised", "intensity.settled", "mission.ended", "tracker.resolved"),
        *("table.read", "name.made", "character.joined", "character.died"),
    ):
        seen = [any(event.event_type == kind for event in run.events) for run in runs()]
        assert mean(seen) > 0.5, kind
    fates = [f"favours.{fate}" for fate in ("traded", "called", "repaid", "defaulted", "voided")]
    assert mean(all(run.metrics[fate] for fate in fates) for run in runs()) > 0.5
    assert mean(60 <= run.metrics["days"] <= 120 for run in runs()) > 0.5
    assert all(run.metrics["finished"] and len(run.events) < 3000 for run in runs())
    assert 0 < average("won") < 1


def test_no_entry_is_refused():
    skipped = Counter(
        event.reason
        for run in runs()
        for event in run.events
        if event.event_type == "action.skipped"
    )
    assert not skipped


def test_deadbeats_are_refused_help_and_lose():
    deadbeat = {"favours.policy": "deadbeat"}
    found = sim.compare(load("conspiracy"), change=deadbeat, runs=200, workers=1).metrics
    assert found["favours.refused"].delta > 5
    assert found["won"].delta < 0


@pytest.mark.calibration
def test_always_raising_wins_the_first_jobs_and_loses_the_last():
    def success(policy, jobs):
        histories = [
            [event.success for event in run.events if event.event_type == "mission.ended"]
            for run in runs(("mutation.policy", policy))
        ]
        return mean(result for history in histories for result in history[jobs])

    assert success("always", slice(10)) > success("never", slice(10))
    assert success("always", slice(20, None)) < success("never", slice(20, None))


def test_a_small_change_leaves_the_rest_of_the_story_alone():
    def plot(run):
        early = next(at for at, e in enumerate(run.events) if getattr(e, "day", 0) > 12)
        return [
            (event.actor, event.purpose) if isinstance(event, DiceRolled) else event
            for event in run.events[:early]
            if event.event_type in ("dice.rolled", "card.drawn", "favour.issued")
        ]

    for seed in range(3):
        tables = (
            Table(rules(*changes), seed=seed) for changes in ([], [("trackers.helix.start", 5)])
        )
        same, changed = map(played, tables)
        assert plot(same) == plot(changed)


def test_going_without_a_favour_makes_the_job_harder():
    table = after_setup()
    helped = alert(table, "2C")
    for _ in range(2):
        for member in ("ana", "idris", "mei", "tom"):
            table.do("issue-iou", actor=member, target="contacts", face=10)
            table.do("default-on-iou", actor=member)
    assert alert(table, "2D") == helped + 5
    assert only(table.events, FavourRefused)


def test_errands_bring_heat_and_heat_makes_jobs_harder():
    table = after_setup()
    calm = alert(table)
    for _ in range(3):
        table.do("draw", ["1"], table="errands", actor="ana", target="contacts")
        table.do("draw", ["1"], table="errands", actor="contacts", target="ana")
    assert alert(table, "10D") == calm + 1


def test_mutation_that_shows_makes_jobs_harder():
    fresh, marked, far_gone = (alert(after_setup(("mutation.start", at))) for at in (0, 6, 12))
    assert (marked, far_gone) == (fresh, fresh + 5)


def test_a_purge_voids_what_its_victim_owed():
    table = after_setup(("favours.protection.chance", 0))
    table.do("issue-iou", actor="contacts", target="ana", face=60)
    assert only(table.do("scout", ["QS"]), IouVoided)


def test_a_third_wound_kills():
    table = after_setup()
    for alive in (4, 4, 3):
        table.do("wound", actor="tom")
        assert table["sides.crew.alive"] == alive
        table.do("recover", actor="crew", when="actor.alive and not actor.standing")


@pytest.mark.parametrize("job", ["helix-job", "argus-job", "bastion-job"])
@pytest.mark.parametrize("roll", [1, 2, 3])
def test_each_job_has_a_check_that_a_power_helps_and_one_that_it_hinders(job, roll):
    table = after_setup()
    checks = only(table.do(job, [roll]), Checked)
    powers = table.rules.settings["mutation"].powers
    sheets = table.rules.sheets["mutation"]
    by_difficulty = sorted(checks, key=lambda check: check.difficulty)
    effects = [powers[sheets[c.actor].powers[0]].effect_on(c.stat) for c in by_difficulty]
    assert effects == ["hindered", None, "helped"]
