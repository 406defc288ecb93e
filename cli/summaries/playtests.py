"""A playtest in sentences, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from forklore import sim
from forklore.cli.summaries.grids import Grid, averaged, bounds
from forklore.cli.terminal import output

if TYPE_CHECKING:
    from forklore.cli.summaries.words import Words
    from forklore.sim.playtests.playtest import ChoiceFound, Gap, Level

_MOST_NAMED = 12
VERDICTS = {
    "always": "Always right",
    "sometimes": "Sometimes right",
    "never": "Never right",
    "unknown": "Too close to call",
}


def goal(found: "sim.Playtest", words: "Words | None" = None) -> str:
    who = found.who or "every chooser"
    return f"{who} plays for the {'lowest' if found.lower_is_better else 'highest'} {_name(found, words)}"


def notes_before(found: "sim.Playtest | sim.Solution") -> Sequence[str]:
    """What must be read before the figures: they mean nothing if the strategy reads a secret."""
    return found.notes[: bool(found.goes_by)]


def notes_after(found: "sim.Playtest | sim.Solution") -> Sequence[str]:
    return found.notes[bool(found.goes_by) :]


def ways(found: "sim.Playtest") -> dict[str, "Level"]:
    return {"at random": found.random, "rules of thumb": found.habit, "best found": found.best}


def levels(found: "sim.Playtest") -> Grid:
    rows = [
        (way, one.mean, bounds(one.ci, False, one.is_constant)) for way, one in ways(found).items()
    ]
    return Grid(("play", averaged(found.metric, found), "95% interval"), rows)


def gain(found: "sim.Playtest", words: "Words | None" = None) -> str:
    basis = f"{found.runs:,} fresh runs of each, from seed {found.seed}"
    if not any(one.is_learnt for one in found.choices):
        return f"Nothing was found that beats the rules of thumb ({basis})."
    verdict = "beats" if found.is_better else "is not shown to beat"
    return f"The best found {verdict} the rules of thumb: {_gap(found.gain, found, words)}, over {basis}."


def noteworthy(found: "sim.Playtest") -> list["ChoiceFound"]:
    """The choices of which there is something to say."""
    return [
        one
        for one in found.choices
        if one.worth or any(option.verdict != "unknown" for option in one.options)
    ]


def note_on_the_rest(found: "sim.Playtest") -> list[str]:
    said = noteworthy(found)
    rest = Counter(one.purpose for one in found.choices if one not in said)
    named = [purpose + f" (in {count} places)" * (count > 1) for purpose, count in rest.items()]
    return [f"Nothing was found to say of {', '.join(named)}."] if named else []


def heading(choice: "ChoiceFound") -> str:
    nth = f" (number {choice.nth})" if choice.nth else ""
    often = output.number(choice.times, 2)
    return f"{choice.purpose}{nth}, {'once' if often == '1' else f'{often} times'} a run"


def rules(choice: "ChoiceFound") -> list[str]:
    return [f"{part[0].upper()}{part[1:]}." for part in choice.rule.split("; ")]


def worth(choice: "ChoiceFound", found: "sim.Playtest", words: "Words | None" = None) -> str:
    if choice.worth is None:
        return ""
    instead = "the rule of thumb" if choice.otherwise == "habit" else "picking at random"
    return f"Against {instead}, this changes {_name(found, words)} by {_gap(choice.worth, found, words)}."


def verdicts(choice: "ChoiceFound") -> list[str]:
    lines = []
    for verdict, words in VERDICTS.items():
        named = [
            f"{one.name} ({output.percent(one.share)})"
            for one in sorted(choice.options, key=lambda one: -one.share)
            if one.verdict == verdict
        ]
        if verdict == "unknown" and len(named) > _MOST_NAMED // 2:
            named = [f"{len(named)} options"]
        more = f", and {len(named) - _MOST_NAMED} more" * (len(named) > _MOST_NAMED)
        lines += [f"{words}: {', '.join(named[:_MOST_NAMED])}{more}"] if named else []
    return lines


def never_came_up(found: "sim.Playtest") -> str:
    return f"Never came up in {found.watched:,} runs, however they were played"


def unreached(found: "sim.Playtest") -> list[str]:
    """The first few of each sort, since included rules have much that one game never needs."""
    never, told = found.unreached, []
    for words, some, sort in (
        ("the action ", never.actions, "actions"),
        ("an outcome of ", never.outcomes, "outcomes"),
        ("", never.lines, "parts of scripts"),
    ):
        shown = some if len(some) <= _MOST_NAMED else some[: _MOST_NAMED // 2]
        told += [words + one for one in shown]
        told += [f"and {len(some) - len(shown)} more {sort}"] * (len(some) > len(shown))
    return told


def _name(found: "sim.Playtest", words: "Words | None") -> str:
    """Without `words`, it is the key that a command would take."""
    return averaged(f"“{words.metric_name(found.metric)}”" if words else found.metric, found)


def _gap(gap: "Gap", found: "sim.Playtest", words: "Words | None") -> str:
    if words and found.metric in words.chances:
        from forklore.cli.summaries.words import change  # it loads the engine

        low, high = (change(end, is_chance=True) for end in gap.ci)
        return f"{words.shift(found.metric, gap.delta)} ({low} to {high})"
    return f"{'+' * (gap.delta > 0)}{output.number(gap.delta, 3)} ({output.interval(gap.ci, 3)})"
