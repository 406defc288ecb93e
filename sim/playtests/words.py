"""Rules in the table's words."""

import re

from forklore.sim.engine.core.world import View
from forklore.sim.playtests.search.strategy import Feature, Line, Lines, Test


def in_words(lines: Lines, view: View, last: str | None) -> str:
    """`last` is what is done where no rule fits, if that can be."""
    told = [_line(line, view) for line in lines]
    return "; otherwise ".join([*told, *filter(None, [last])])


def option_in_words(option: str, view: View) -> str:
    name = view.name(option)
    return re.sub(r"(?<=\D)[_-]", " ", option) if name == option else name


def _line(line: Line, view: View) -> str:
    tests = " and ".join(map(_test, line.tests))
    if line.take is not None:
        name = option_in_words(line.take, view)
        is_verb = name == line.take.replace("_", " ") and name.isascii() and name[0].isalpha()
        is_verb = is_verb and not name[-1].isdigit()  # a recruit, who has no name yet
        what = f"say {name}" if name in ("yes", "no") else name if is_verb else f"pick {name}"
    elif line.by and line.by.kind == "yes or no":
        what = f"prefer it if {_test(Test(line.by, line.is_highest, 0))}"
    elif line.by:
        what = _ranking(line.by, line.is_highest)
    else:
        return f"pick any such that {tests}" if tests else "pick at random"
    return f"{what} when {tests}" if tests else what


def _ranking(by: Feature, is_highest: bool) -> str:
    ends = ("fewest", "most") if by.kind == "counter" else ("lowest", "highest")
    if by.owner:
        return f"pick the one with the {ends[is_highest]} {by.noun}"
    return f"pick so that {by.noun} is {ends[is_highest]}"


def _test(test: Test) -> str:
    feature, is_floor, bound = test
    if feature.kind == "yes or no":
        return f"{feature.owner} is {'' if is_floor else 'not '}{feature.noun}"
    if feature.kind == "counter":
        return f"{feature.owner} has {bound} {feature.noun} or {'more' if is_floor else 'fewer'}"
    return f"{feature.words} is {bound} or {'more' if is_floor else 'less'}"
