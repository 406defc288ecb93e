"""Mistakes that can be played do not pass in silence."""

import pytest

GAME = """\
[characters.ana]
stats = { resist = 2, top = 10 }

[characters.goblin]
count = 2
side = "horde"

[counters.hp]
per = "character"
start = "actor.top + actor.resist"

[[schedule]]
action = "change"
counter = "hp"
by = "-1d4"
actor = "ana"

[balance.ends]
metric = "finished"
min = 0.5
"""


@pytest.fixture(autouse=True)
def game(here):
    (here / "game.toml").write_text(GAME)


def test_a_sound_scenario_gets_no_warning(forklore):
    assert forklore("validate game.toml").err == ""


@pytest.mark.parametrize(
    "command",
    [
        "validate game.toml --set",
        "run game.toml --set",
        "simulate game.toml --runs 5 --set",
        "solve game.toml --set",
        "check game.toml --set",
        "compare game.toml --runs 5 --change",
        "sweep game.toml --runs 5 --vary",
        "start game.toml --db new.db --set",
        "fork old.db new --at 1 --set",
        "simulate old.db --at 1 --runs 5 --set",
    ],
)
def test_a_change_to_a_misspelt_stat_is_refused(command, forklore):
    forklore("run game.toml --db old.db")
    said = forklore(command, "characters.ana.stats.resits=3", code=2).err
    assert said.count("stats.resits: nothing reads this stat; did you mean 'resist'?") == 1


def test_a_warning_has_its_line(forklore, here):
    (here / "game.toml").write_text(GAME.replace("top = 10", "top = 10, luck = 1"))
    assert forklore("validate game.toml").err == (
        "warning: game.toml: characters.ana.stats.luck: nothing reads this stat "
        "(line 2, column 33)\n"
    )


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        (["target=horde", "when=not target.standing"], "only the standing of 'horde'"),
        (["target=horde", "when=day > 0 and target.alive == 0"], "it never holds"),
        (["by=2d6ro<2"], "ro<=2"),
        (["target=ana", "when=not target.standing"], None),
        (["target=horde", "when=not target.standing or day > 3"], None),
        (["when=100 * actor.hp / actor.top < 50"], None),
        (["prefer=-100 * actor.hp / actor.top"], None),
        (["prefer=floor(actor.hp / 2)"], None),
        (["by=actor.hp / 2 * 3 + floor(actor.hp / actor.top) * 3"], None),
        (["when=round(actor.hp / actor.top * 100) < 7 / 2"], None),
    ],
)
def test_what_cannot_mean_what_it_says(settings, warning, forklore):
    said = forklore("validate game.toml", *(f"--set=schedule.1.{one}" for one in settings)).err
    assert warning in said if warning else said == ""


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("when=actor.hp / actor.top < 0.5", "cannot be compared with a decimal"),
        ("when=min(1, actor.hp / actor.top) < 0.5", "cannot be compared with a decimal"),
        ("when=actor.hp / actor.top < 1/2", "cannot be compared with a decimal"),
        ("when=actor.hp / actor.top * 100 < 50", "before it is multiplied"),
        ("by=2d6 * (actor.hp / actor.top)", "before it is multiplied"),
        ("prefer=-actor.hp / actor.top", "most would rank alike"),
        ("prefer=1 - actor.hp / actor.top", "most would rank alike"),
        ("by=(1/2)*8d6", "write floor((1/2)*8d6)"),
        ("by=actor.hp / (actor.top + 1) * 9", "round only at the end"),
        ("by=1/2 * actor.top", "1/2 would be 0"),
        ("by=4d6!!>=7", "can never apply"),
    ],
)
def test_what_would_give_a_wrong_figure_is_refused(setting, cause, forklore):
    assert cause in forklore("validate game.toml --set", f"schedule.1.{setting}", code=2).err


@pytest.mark.parametrize(
    ("command", "code"), [("simulate", 0), ("compare --change title=B", 0), ("check --no-exact", 3)]
)
def test_a_batch_says_what_was_refused(command, code, forklore):
    schedule = 'schedule=[{action = "recover", group = "horde"}]'
    printed = forklore(command, "game.toml", "--runs", 40, "--set", schedule, code=code).out
    assert (
        "'recover' was refused 80 times in 40 runs: Goblin 1 is not out of action (40); "
        "Goblin 2 is not out of action (40)."
    ) in printed
