import json

import pytest

from forklore import sim
from forklore.cli.summaries import verdicts
from support.campaigns import scenario

MINE = """
schedule = '''
counters.gold += 1d6
counters.gold += numbers.veins * numbers.worth
'''
[numbers]
veins = 2
worth = 3
[counters.gold]
[metrics]
gold = "counters.gold"
"""


def checked(text, before=MINE):
    sim.check(scenario(before), baseline="b.json", update=True, runs=400, workers=1)
    return sim.check(scenario(text), baseline="b.json", workers=1)


def on_gold(found):
    return [one for one in found if one.metric == "gold"]


def test_changes_are_ranked_by_what_each_did_and_the_rest_is_left_over(here):
    """From 2 * 3 to 3 * 7: put back alone, they give 3 * 3 and 2 * 7."""
    report = checked(MINE.replace("veins = 2", "veins = 3").replace("worth = 3", "worth = 7"))
    assert [(one.change, one.delta) for one in on_gold(report.causes)] == [
        ("numbers.worth", 12),
        ("numbers.veins", 7),
    ]
    assert [one.delta for one in on_gold(report.left_over)] == [15 - 12 - 7]
    assert report.code_changed is False


def test_every_report_has_the_cause_the_changed_line_and_one_replay(here):
    report = checked(MINE.replace("* numbers.worth", "* numbers.worth + 4"))
    one = verdicts.Checked(report)
    for text in ("\n".join(verdicts.details(one)), verdicts.markdown([one])):
        assert "schedule: +4 (" in text
        assert "+  2  counters.gold += numbers.veins * numbers.worth + 4" in text
        assert "1d6" not in text
        assert text.count("forklore replay") == 1
    assert "schedule: +4 (" in verdicts.junit([one])


def test_changes_that_are_unsound_alone_are_put_back_together(here):
    renamed = MINE.replace("worth = 3", "price = 5").replace("numbers.worth", "numbers.price")
    [cause] = on_gold(checked(renamed).causes)
    assert {cause.change, *cause.together_with} == {"schedule", "numbers.worth", "numbers.price"}
    assert cause.delta == 4


def test_a_character_who_was_removed_goes_back_to_their_place(here):
    cast = "[characters.ana]\nstats = { pay = 9 }\n", "[characters.bo]\nstats = { pay = 1 }\n"
    game = MINE.replace("1d6", "first(x in everyone).pay")
    report = checked(game + cast[1], before=game + "".join(cast))
    assert [(one.change, one.delta) for one in on_gold(report.causes)] == [("characters.ana", -8)]
    assert "  characters.ana: removed" in verdicts.details(verdicts.Checked(report))


def test_a_new_order_is_not_blamed_on_the_code(here):
    cast = "[characters.ana]\nstats = { pay = 9 }\n", "[characters.bo]\nstats = { pay = 1 }\n"
    game = MINE.replace("1d6", "first(x in everyone).pay")
    report = checked(game + cast[1] + cast[0], before=game + "".join(cast))
    assert "only in their order" in "".join(verdicts.details(verdicts.Checked(report)))


@pytest.mark.parametrize("worth", [3, 7])
def test_a_change_of_code_is_said_with_or_without_a_setting(here, worth):
    sim.check(scenario(MINE), baseline="b.json", update=True, runs=400, workers=1)
    sim.check(scenario(MINE.replace("1d6", "1d12")), baseline="c.json", update=True, runs=400)
    own, other = (json.loads((here / name).read_text()) for name in ("b.json", "c.json"))
    (here / "b.json").write_text(json.dumps(own | {"values": other["values"]}))
    report = sim.check(scenario(MINE).changed({"numbers.worth": worth}), baseline="b.json")
    assert "rules' code has changed" in "".join(verdicts.details(verdicts.Checked(report)))


def test_a_band_gets_the_causes_of_its_own_statistic(here):
    band = '[balance.top]\nmetric = "gold"\nstat = "p95"\nmax = 13\n'
    report = checked(MINE.replace("1d6", "2 * 1d6") + band, before=MINE + band)
    found = {one.stat: one for one in on_gold(report.causes)}
    assert found["p95"].delta == 12 - 6
    assert found["mean"].ci[0] <= 3.5 <= found["mean"].ci[1]
