import numpy as np
import pytest
from scipy.stats import binom

from forklore import sim
from forklore.sim.analysis.statistics.lots import Lots
from forklore.sim.analysis.statistics.tally import Tally
from forklore.sim.balance.ranks import standings
from support.campaigns import scenario

PARTIES = """
[counters.loot]
[counters.bonus]
[[schedule]]
action = "change"
counter = "loot"
by = "1d100 + counters.bonus"
[metrics]
haul = "counters.loot"

[variants.plain]
[variants.keen]
counters.bonus.start = 1
[variants.twin]
"counters.bonus.start" = 1
[variants.weak.counters.bonus]
start = -5
"""


def ranks(found):
    return {one.settings["variant"]: (one.rank, one.close_to) for one in found.points}


@pytest.mark.parametrize("how", [{"runs": 200}, {"runs": 25_001}, {"exact": True}])
def test_variants_are_ranked_and_told_apart_by_pairing_their_runs(how):
    """At 200 runs the means' own intervals are eight wide, and hide a lead of one."""
    found = sim.sweep(scenario(PARTIES), {}, **how)
    assert ranks(found) == {"keen": (1, ()), "twin": (2, (1,)), "plain": (3, ()), "weak": (4, ())}


def test_the_lowest_can_be_best_and_variants_can_be_picked():
    found = sim.sweep(
        scenario(PARTIES), {"variant": ["keen", "weak"]}, runs=50, lower_is_better=True
    )
    assert ranks(found) == {"weak": (1, ()), "keen": (2, ())}


def test_a_lead_that_is_only_luck_is_called_clear_at_most_one_time_in_twenty():
    dice, clear = np.random.default_rng(0), 0
    for _ in range(200):
        columns = dict(enumerate(dice.integers(1, 7, (4, 300)).astype(float)))
        lots = {at: Lots(300, Tally.of(column)) for at, column in columns.items()}
        for at, column in columns.items():
            lots[at].add(column, 0)
        found = standings({at: column.mean() for at, column in columns.items()}, lots, False)
        clear += any(one.rank > 1 and 1 not in one.close_to for one in found.values())
    assert clear <= binom.ppf(0.99, 200, 0.05)


def test_one_command_says_which_party_is_best(forklore, here):
    (here / "p.toml").write_text(PARTIES)
    said = forklore("sweep p.toml --runs 100").out
    assert [line.split()[0] for line in said.splitlines()[2:6]] == ["keen", "twin", "plain", "weak"]
    assert "The highest haul: keen. Not clearly apart from it: twin." in said
    assert "did you mean 'keen'" in forklore("sweep p.toml --vary variant=kean", code=2).err
    assert "[variants.NAME]" in forklore("sweep tracker", code=2).err


@pytest.mark.parametrize("command", ["validate", "sweep"])
def test_a_slip_in_a_variant_is_placed(forklore, here, command):
    (here / "p.toml").write_text(PARTIES.replace("start = -5", "stat = -5"))
    assert "variants.weak" in forklore(f"{command} p.toml", code=2).err


@pytest.mark.parametrize("flag", ["", "--no-exact --runs 100"])
def test_a_failed_gap_names_its_best_and_worst(forklore, here, flag):
    sides = ", ".join(f'n{n} = {{ "counters.n.start" = {n} }}' for n in (5, 9, 2))
    (here / "g.toml").write_text(
        f'[counters.n]\n[balance.even]\nmetric = "counters.n"\nmax = 1\nvariants = {{ {sides} }}'
    )
    said = forklore(f"check g.toml {flag}", code=1).out
    assert "The highest is n9 (9), and the lowest is n2 (2)." in said
