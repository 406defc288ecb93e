"""What was stored in a released format opens whole. The kept files are never written again."""

import gzip
import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

from forklore import scenarios, sim
from forklore.events.storage.schema import FORMAT_VERSION

HERE = Path(__file__).parent

# Some of the kept scenarios were warned of when they were played.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

OUTDATED = {"format_1/built_in/dungeon.json.gz": "dgrpg"}
"""Each kept campaign that a corrected rule plays otherwise, with that rule's system, as in
`"format_1/built_in/heist.json.gz": "counters"`. All the others must verify in full.
"""

CAMPAIGNS = sorted(HERE.glob("format_*/*/*.json.gz"))

MENDS = {
    "misspelt-take": {"stnad": "stand"},
    "idle-modifier": {">=7": ""},
    "quotients": {"(1/2)*8d6": "8d6/2", "actor.hp / actor.top < 0.5": "2 * actor.hp < actor.top"},
    "spellings": {"partv": "bards", "fyre": "ice", ".orcs]": ".trolls]", ".ork]": ".wolf]"},
    "best-for-nobody": {'play = "best"': 'play = "best"\nwho = "ana"\nsearch_runs = 200'},
    "bare-quotient": {"min = 0.6": 'stat = "mean"\nmin = 0.6'},
    "new-by-path": {
        "bonsu": "bonus",
        "fihgter": "fighter",
        "gold": "loot",
        "squire": "fighter",
    },
}
"""What its owner would correct in each kept scenario that later releases refuse as a file."""


def named(file):
    return file.relative_to(HERE).as_posix()


def unpacked(file):
    return json.loads(gzip.decompress(file.read_bytes()))


@pytest.fixture(params=sorted(folder.name for folder in HERE.glob("format_*")))
def kept(request, tmp_path):
    return shutil.copytree(HERE / request.param, tmp_path / "kept")


def test_files_of_this_release_are_kept():
    folder = HERE / f"format_{FORMAT_VERSION}_release_{version('forklore')}"
    assert (folder / "vocabulary.json").is_file()


@pytest.mark.parametrize("file", sorted(HERE.glob("format_*/vocabulary.json")), ids=named)
def test_each_event_and_stage_of_a_release_is_in_a_file_that_it_wrote(file):
    lines = (file.parent / "export.jsonl").read_bytes().splitlines()
    for campaign in file.parent.glob("*/*.json.gz"):
        lines += unpacked(campaign)["export"]
    events = [row for row in map(json.loads, lines) if row["kind"] == "event"]
    moves = (row["data"] for row in events if row["type"] == "schedule.advanced")
    stages = {frame["stage"] for move in moves for frame in move["under_way"]}
    vocabulary = json.loads(file.read_bytes())
    assert set(vocabulary["events"]) == {f"{row['type']} {row['version']}" for row in events}
    assert set(vocabulary["stages"]) == stages


def part_of(found, expected):
    """What `found` has in the places that `expected` has. A later version may show more."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: part_of(found[key], value) for key, value in expected.items() if key in found}
    return found


def assert_shows(db, branch, at, expected):
    found = json.loads(json.dumps(sim.show(db, branch=branch, at=at).state))
    assert part_of(found, expected) == expected


def assert_forks_the_same(db, worlds):
    """With no change, from its first event, each branch is played again to the same world."""
    for name, branch in worlds.items():
        expected = branch["at"][str(branch["events"])]
        sim.fork(db, f"{name}.again", branch=name, at=1)
        assert_shows(db, f"{name}.again", "end", expected)


def assert_opens_whole(db, worlds, corrected=None):
    branches = {one.name: (one.parent, one.events) for one in sim.branches(db)}
    assert branches == {name: (one["parent"], one["events"]) for name, one in worlds.items()}
    for name, branch in worlds.items():
        for seq, expected in branch["at"].items():
            assert_shows(db, name, seq, expected)
        assert len(list(sim.log(db, branch=name))) == branch["events"]
        assert list(sim.replay(db, branch=name))
    verified = sim.verify(db)
    assert verified.verdict == ("inconclusive" if corrected else "pass"), verified.message
    assert not corrected or f"of [{corrected}], and this is" in verified.message


def test_a_campaign_file_opens_and_goes_on(kept):
    db, worlds = kept / "campaign.db", json.loads((kept / "worlds.json").read_bytes())
    assert_opens_whole(db, worlds)
    assert_forks_the_same(db, worlds)
    assert sim.resume(db).metrics["finished"] == 1
    assert sim.fork(db, "new", at="mark:première", seed=3).events > 2


def test_an_export_is_imported(kept, forklore):
    forklore("import --db new.db", kept / "export.jsonl")
    assert_opens_whole("new.db", json.loads((kept / "worlds.json").read_bytes()))


def test_a_scenario_still_plays_as_its_baseline_says(kept):
    file = kept / "scenario.toml"
    baseline = scenarios.baseline_of(file)
    report = sim.check(scenarios.load(file), baseline=baseline, require_baseline=True, workers=1)
    assert (report.verdict, report.changes) == ("pass", ())


@pytest.mark.parametrize("file", CAMPAIGNS, ids=named)
def test_each_kept_campaign_opens_verifies_and_forks(file, tmp_path):
    stored, db, corrected = unpacked(file), tmp_path / "new.db", OUTDATED.get(named(file))
    sim.restore(stored["export"], db)
    assert_opens_whole(db, stored["worlds"], corrected)
    if corrected:
        return
    for branch, metrics in stored.get("metrics", {}).items():
        assert part_of(sim.show(db, branch=branch).metrics, metrics) == metrics
    if means := stored.get("futures"):
        futures = sim.simulate(db, at=1, runs=8, seed=1, workers=1).metrics
        found = {name: futures[name] and futures[name].mean for name in means}
        assert found == pytest.approx(means)
    assert_forks_the_same(db, stored["worlds"])


@pytest.mark.parametrize("file", sorted(HERE.glob("format_*/games/*.toml")), ids=named)
def test_a_baseline_is_still_read_where_the_language_has_changed(file, tmp_path):
    text = file.read_text("utf-8")
    for wrong, right in MENDS.get(file.stem, {}).items():
        text = text.replace(wrong, right)
    (tmp_path / file.name).write_text(text, "utf-8")
    scenario, baseline = scenarios.load(tmp_path / file.name), scenarios.baseline_of(file)
    report = sim.check(scenario, baseline=baseline, require_baseline=True, runs=20, workers=1)
    means = json.loads(baseline.read_bytes())["summaries"]
    before = {one.name: one.before for one in report.checks if one.kind == "drift"}
    assert before["drift of days"] == means["days"]["mean"]
    assert before.keys() >= {f"drift of {name}" for name in means if name.startswith("counters.")}
