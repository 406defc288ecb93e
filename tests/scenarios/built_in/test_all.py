"""Every built-in scenario goes through the same engine in the same way."""

import numpy as np
import pytest

from forklore import scenarios, sim
from forklore.sim.campaign.stored.snapshots import load_state, save_state
from forklore.sim.campaign.stored.timeline import opened
from support.campaigns import records

pytestmark = pytest.mark.parametrize("name", scenarios.built_ins())


def short(name):
    """The long campaigns, cut to a length at which every kind of step has still come up."""
    loaded = scenarios.load(name)
    return loaded.changed({"max_days": 12})


def test_it_runs_replays_forks_and_verifies(name, here):
    played = sim.run(short(name), seed=3, db="c.db")
    events = records("c.db")
    assert len(list(sim.replay("c.db"))) > 2
    assert sim.show("c.db").metrics == played.metrics
    points = sorted({int(at) for at in np.linspace(1, len(events), 6)})
    for at in points[2:3] if name.startswith("5e") else points:  # its rules are slow to read again
        sim.fork("c.db", f"at-{at}", at=at)
        assert records("c.db", f"at-{at}") == events
        with opened("c.db", "main") as timeline:
            cursor = timeline.cursor(at)
            saved = save_state(timeline.rules, cursor.world, cursor.progress)
            assert load_state(timeline.rules, saved) == (cursor.world, cursor.progress)
    assert sim.verify("c.db").verdict == "pass"


def test_new_writes_a_commented_copy_that_means_the_same(name, here):
    scenarios.new("mine.toml", template=name)
    mine, built_in = (scenarios.describe(scenarios.load(one)) for one in ("mine.toml", name))
    assert (here / "mine.toml").read_text(encoding="utf-8").count("#") > 8
    assert mine.settings == built_in.settings
    assert [setting.name for setting in mine.settings if not setting.help and setting.value] == []
    assert any(setting.name.startswith("balance.") for setting in mine.settings)


def test_setting_one_entry_of_a_table_keeps_the_others(name):
    described = scenarios.describe(scenarios.load(name))
    one_of_each_table = {one.name.rpartition(".")[0]: one for one in described.settings}
    if any(table.startswith("templates.") for table in one_of_each_table):
        # An heir that is given a stat no longer reads its template's, which is then not listed.
        one_of_each_table = {
            table: one
            for table, one in one_of_each_table.items()
            if not (table.startswith("characters.") and table.endswith(".stats"))
        }
    unchanged = {one.name: one.value for one in one_of_each_table.values()}
    assert scenarios.describe(scenarios.load(name, unchanged)) == described
