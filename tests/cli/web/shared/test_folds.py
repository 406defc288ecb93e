"""A story's days and rounds, and which of them are open."""

from forklore.cli.web.shared.folds import days_of
from forklore.sim import StoryLine


def line(day, round, text, headline=""):
    return StoryLine(seq=1, day=day, text=text, answers={}, round=round, headline=headline)


def story(blows):
    return [
        line(1, None, "They set out."),
        line(2, 1, "Round 1."),
        *(line(2, 1, "Ana misses Orc.") for _ in range(blows)),
        line(2, 2, "Ana hits Orc. Orc dies.", "Orc dies."),
        line(2, None, "They rest."),
    ]


def opened(days):
    return [(day.is_open, [one.is_open for one in day.parts if one.number]) for day in days]


def test_a_long_story_is_open_only_at_the_present_and_a_shut_fold_has_its_gist():
    lines = story(50)
    days = days_of(lines, lines[-2], is_whole=False)
    assert opened(days) == [(False, []), (True, [False, True])]
    assert [day.gist for day in days] == ["They set out.", "Orc dies."]
    assert [(one.number, len(one.lines)) for one in days[1].parts] == [(1, 50), (2, 1), (None, 1)]
    assert opened(days_of(lines, None, is_whole=True)) == [(False, []), (False, [False, False])]


def test_a_short_story_and_what_a_search_found_are_open_throughout():
    for days in (days_of(story(3), None, is_whole=True), days_of(story(50), None, is_whole=False)):
        assert opened(days) == [(True, []), (True, [True, True])]
