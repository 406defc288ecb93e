"""Every verb, in any order, against a model: a branch is a list of what people did."""

import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from forklore import sim
from support.campaigns import scenario, tamper

FACES = st.integers(1, 6)
NIGHT = "night"


class Table(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.db = Path(self.folder.name) / "0.db"
        sim.start(scenario("[counters.gold]"), self.db, seed=1)
        self.model = {"main": []}
        self.branch = "main"

    def teardown(self):
        verdict = sim.verify(self.db).verdict
        self.folder.cleanup()
        assert verdict == "pass"

    @property
    def deeds(self):
        return self.model[self.branch]

    def some_roll(self, which):
        rolls = [event.seq for event in sim.log(self.db, branch=self.branch, type="dice.rolled")]
        places = [at for at, deed in enumerate(self.deeds) if deed != NIGHT]
        return list(zip(rolls, places, strict=True))[which % len(rolls)] if rolls else (None, None)

    def keep_old_line(self):
        self.model[sim.branches(self.db)[-1].name] = list(self.deeds)

    @rule(face=FACES)
    def record(self, face):
        sim.record(
            self.db, "change", {"counter": "gold", "by": "d6"}, dice=[face], branch=self.branch
        )
        self.deeds.append(face)

    @rule()
    def end_day(self):
        sim.record(self.db, "end-day", branch=self.branch)
        self.deeds.append(NIGHT)

    @rule()
    def undo(self):
        if self.deeds:
            sim.undo(self.db, branch=self.branch)
            self.keep_old_line()
            self.deeds.pop()

    @rule(which=st.integers(0, 99), face=FACES)
    def amend(self, which, face):
        seq, at = self.some_roll(which)
        if seq:
            sim.amend(self.db, {seq: face}, branch=self.branch)
            self.keep_old_line()
            self.deeds[at] = face

    @rule(which=st.integers(0, 99), face=st.none() | FACES)
    def fork(self, which, face):
        seq, at = self.some_roll(which)
        if seq:
            name, change = (
                f"b{len(self.model)}",
                {"answers": {seq: face}} if face else {"drop": [seq - 1]},
            )
            sim.fork(self.db, name, branch=self.branch, **change)
            self.model[name] = self.deeds[:at] + [face] * bool(face) + self.deeds[at + 1 :]

    @rule(more=st.integers(1, 3))
    def run_on(self, more):
        name, days = (
            f"run{len(self.model)}-{len(sim.branches(self.db))}",
            self.deeds.count(NIGHT) + more,
        )
        sim.fork(self.db, name, branch=self.branch)
        metrics = sim.resume(self.db, branch=name, settings={"days": days}).metrics
        assert (metrics["days"], metrics["counters.gold"]) == (days, gold(self.deeds))

    @rule(which=st.integers(0, 99))
    def switch(self, which):
        self.branch = list(self.model)[which % len(self.model)]

    @rule()
    def export_and_import(self):
        copy = self.db.with_stem(str(int(self.db.stem) + 1))
        sim.restore(sim.export(self.db), copy)
        self.db = copy

    @rule()
    def lose_the_snapshots(self):
        tamper(self.db, "DELETE FROM snapshots")

    @invariant()
    def every_branch_is_as_the_model_has_it(self):
        for name, deeds in self.model.items():
            state = sim.show(self.db, branch=name, luck=False).state
            assert (state["counters"]["gold"], state["clock"]["day"]) == (
                gold(deeds),
                1 + deeds.count(NIGHT),
            )


def gold(deeds):
    return sum(deed for deed in deeds if deed != NIGHT)


def test_every_verb_in_any_order(monkeypatch, size):
    monkeypatch.setattr("forklore.sim.campaign.stored.snapshots.SNAPSHOT_EVERY", 5)
    run_state_machine_as_test(
        Table, settings=settings(max_examples=size(6, 200), stateful_step_count=size(15, 30))
    )
