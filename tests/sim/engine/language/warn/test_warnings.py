"""Scripts that can be played, but hardly as meant. Each gets one warning, which starts at the §."""

import re
import warnings
from pathlib import Path

import pytest

from forklore import scenarios
from forklore.sim.engine.config.problems import ScenarioWarning
from support.scripts import rules_with

NEVER = "this branch is never reached"

SLIPS = [
    (
        "for d in r:\n  if d < 3: §d = 1d6",
        "no die of 'r'; to roll some again, write: reroll d in r",
    ),
    ("for d in r: §d += 1", "no die of 'r'"),
    ("for n in [1, 2]: §n = 3", "nothing in the list that it came from"),
    ("if §r == 1 or 20: pass", "20 by itself is always true"),
    ("if §r == 1 or 2 or -3: pass", "as in r == 1 or r == 2 or r == -3"),
    ("if §r != 3 or 18: pass", "as in r != 3 and r != 18"),
    ("if §r > 3 and 0: pass", "0 by itself is always false"),
    ("if r >= 10: pass\nelif §r == 20: pass", NEVER),
    ("if 10 <= r: pass\nelif day: pass\nelif §r > 10 and day > 1: pass", NEVER),
    ("if r < -1: pass\nelif r == -1 or r == 5: pass\nelif §not r > -1: pass", NEVER),
    ("if counters.out < 10: pass\nelif §counters.out < 5: pass", NEVER),
    ("if r > 3 and r < 9: pass\nelif §r >= 4 and r <= 8: pass", NEVER),
    ("counters.out = §r[0]", "no list has a [0]; its first member is [1]"),
    ("counters.out = §r[-1]", "no list has a [-1]"),
]
SOUND = [
    "for d in r:\n  if d < 3: d = 3\n  counters.out += d",
    'for d in r:\n  d += 1\n  say "{d}"',
    "for d in r:\n  while d == 6:\n    counters.out += 1\n    d = 1d6",
    "for d in r: r = 1d6",
    "if r == 1 or r == 20 or true: pass",
    "if r == 20: pass\nelif r >= 10: pass",
    "if r > 10: pass\nelif r >= 10: pass\nelif r != 3: pass\nelif r == 3: pass",
    "if r >= 10 and day > 1: pass\nelif r == 20: pass",
    "if r >= 10: pass\nelif r == 20 or day == 20: pass",
    "if r >= 10: pass\nelif r.natural == 18: pass",
    "if r >= day: pass\nelif r == 20: pass",
    "if 1d20 >= 10: pass\nelif 1d20 == 20: pass",
    "if characters.ana.damage > 1: pass\nelif characters.ana.damage > 2: pass",
    "if counters.out > 0: pass\nelif bump(): pass\nelif counters.out > 1: pass",
    "counters.out = r[1]",
]


def warnings_of(script):
    rules = rules_with(f"let r = 3d6\n{script}", bump="counters.out += 2\nfail")
    return [warning for warning in rules.warnings if warning.place == "schedule"]


@pytest.mark.parametrize(("marked", "cause"), SLIPS)
def test_a_slip_gets_one_placed_warning(marked, cause):
    [warning] = warnings_of(marked.replace("§", ""))
    lines = marked.partition("§")[0].split("\n")
    assert cause in warning.cause
    assert (warning.line, warning.column) == (len(lines) + 1, len(lines[-1]) + 1)


@pytest.mark.parametrize("script", SOUND)
def test_what_only_looks_like_a_slip_gets_no_warning(script):
    assert not warnings_of(script)


def test_a_number_beside_or_is_doubted_in_a_formula_too():
    found = rules_with("pass", {"until": "day == 1 or 20"}).warnings
    assert any("day == 1 or day == 20" in warning.cause for warning in found)


def test_the_games_that_come_with_forklore_have_no_slips(tmp_path):
    root = Path(__file__).parents[5]
    games = [*root.glob("scenarios/built_in/*.toml"), *root.glob("tests/support/games/*.toml")]
    cookbook = (root / "docs/how-to/cookbook.md").read_text("utf-8")
    for name, text in re.findall(r"```toml (\S+)\n(.*?)```", cookbook, re.DOTALL):
        (tmp_path / name).write_text(text, "utf-8")
    recipes = [*tmp_path.glob("*.toml")]
    assert games
    assert recipes
    with warnings.catch_warnings(action="error", category=ScenarioWarning):
        warnings.filterwarnings("ignore", ".*nothing reads this stat")
        for game in (*games, *recipes):
            scenarios.load(game)
