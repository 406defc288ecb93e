import numpy as np
from scipy.stats import chisquare

from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.chance.requests import Deck, DrawRequest
from support.rules import Table, only

SEEDS = luck.run_seed(0, np.arange(20_000, dtype=np.uint64))


def keys(seeds, actor="ana", purpose="check", day=3, count=1):
    return luck.request_key(luck.stream(luck.seed_key(seeds), actor, purpose), day, count)


def test_the_mixer_is_splitmix64():
    # The generator's published first outputs, from the state 0.
    outputs = [luck.mix(step * 0x9E3779B97F4A7C15) for step in (1, 2, 3)]
    assert outputs == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


def test_luck_is_pinned_because_stored_seeds_depend_on_it():
    faces = [luck.below(keys(7), 1000, die, attempt) for die in (0, 1) for attempt in (0, 1)]
    assert (luck.run_seed(0, 0), luck.run_seed(1, 5), faces) == (
        1686825469330664,
        5320246802318479,
        [70, 36, 164, 417],
    )


def test_an_array_of_runs_has_the_seeds_that_each_has_alone():
    assert SEEDS[:200].tolist() == [luck.run_seed(0, run) for run in range(200)]


def test_every_part_of_the_key_gives_unrelated_fair_dice():
    base = luck.below(keys(SEEDS), 6)
    others = [
        keys(SEEDS, actor="bo"),
        keys(SEEDS, purpose="hit"),
        keys(SEEDS, day=4),
        keys(SEEDS, count=2),
    ]
    rolls = [
        *(luck.below(key, 6) for key in others),
        *(luck.below(keys(SEEDS), 6, *at) for at in [(1, 0), (0, 1)]),
    ]
    for other in rolls:
        assert chisquare(np.bincount((base * 6 + other).astype(int))).pvalue > 0.001


def test_high_luck_stays_high_on_another_die():
    assert np.corrcoef(luck.below(keys(SEEDS), 12), luck.below(keys(SEEDS), 10))[0, 1] > 0.98


def test_neighbouring_batches_share_no_runs():
    other = luck.run_seed(1, np.arange(20_000, dtype=np.uint64))
    assert len({*SEEDS.tolist(), *other.tolist()}) == 40_000
    assert SEEDS.max() < 2**53


def test_an_extra_roll_shifts_nobody_elses_dice():
    def bos_dice(anas_rolls):
        table = Table("[characters.ana]\n[characters.bo]")
        for _ in range(anas_rolls):
            table.do("roll", actor="ana", expression="5d20")
        return only(table.do("roll", actor="bo", expression="5d20"), DiceRolled)

    assert bos_dice(0) == bos_dice(3)


def test_a_missing_card_changes_only_the_draws_that_would_have_hit_it():
    deck = Deck("deck", tuple("abcdefgh"))
    for key in range(100):
        full, thinned = (
            DrawRequest(None, "draw", deck, pile).by_luck(key)[1]
            for pile in ("abcdefgh", "bcdefgh")
        )
        assert thinned == full or full == "a"
