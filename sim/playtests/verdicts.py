"""What the samples say of each option, and of a rule of thumb that was kept."""

from collections.abc import Collection, Iterator
from copy import copy
from itertools import takewhile
from typing import Literal, TypeAlias

import numpy as np
from attrs import frozen

from forklore.sim.playtests.search.fit import ScoredSamples, certainty
from forklore.sim.playtests.search.samples import Survey
from forklore.sim.playtests.search.strategy import Choice, Lines

Verdict: TypeAlias = Literal["always", "sometimes", "never", "unknown"]

SURE = 2.5
"""Standard errors. A verdict on options that are all alike is wrong about once in a hundred."""
_CLOSE = 0.9
_FEWEST_SAMPLES = 30
_MOST_RANKINGS = 16


@frozen(kw_only=True)
class OptionFound:
    """`share` is how often the best strategy took it, of the times that it was open."""

    name: str
    share: float
    verdict: Verdict


def judged(
    choice: Choice,
    lines: Lines,
    survey: Survey,
    scored: ScoredSamples | None,
    overdone: Collection[str] = (),
) -> Iterator[OptionFound]:
    """Whole runs have shown that it does harm to take one of the `overdone` whenever it is open."""
    for (where, name), offered in survey.offered.items():
        if where == choice:
            share = survey.taken[choice, name] / offered
            verdict = _verdict(name, share, scored, overdone) if scored else "unknown"
            if _is_contradicted(verdict, name, lines):
                verdict = "unknown"
            yield OptionFound(name=name, share=share, verdict=verdict)


def _is_contradicted(verdict: Verdict, name: str, lines: Lines) -> bool:
    """A learnt rule may be for a case too rare for the samples to have."""
    if verdict == "never":
        return any(line.take == name for line in lines)
    earlier = takewhile(lambda line: line.take != name or line.tests, lines)
    return verdict == "always" and any(line.take not in (None, name) for line in earlier)


def _verdict(name: str, share: float, scored: ScoredSamples, overdone: Collection[str]) -> Verdict:
    """Both what the strategy does and the scores must say so."""
    is_it, scores, played = scored.names == name, scored.scores, scored.as_played
    is_open, odds = is_it.any(axis=1), (scored.odds * is_it).sum(axis=1)
    own = (scores * is_it).sum(axis=1)
    is_taken, is_left = is_open & (odds == 1), is_open & (odds == 0)
    rivals = set(scored.names[is_taken][scored.is_open[is_taken]].tolist()) - {name}

    def beats(other: str) -> bool:
        is_other = scored.names == other
        lead = (own - (scores * is_other).sum(axis=1))[is_taken & is_other.any(axis=1)]
        return certainty(lead) > SURE or (other in overdone and len(rivals) == 1)

    others = ((scores * ~is_it).sum(axis=1) / (scored.is_open.sum(axis=1) - 1))[is_taken]
    beats_all = bool(rivals) and all(map(beats, rivals))
    is_right = beats_all or certainty(own[is_taken] - others) > SURE
    is_wrong = name in overdone or certainty((played - own)[is_left]) > SURE
    if is_right and is_wrong:
        return "sometimes"
    if share == 1 and beats_all and not is_left.any():
        return "always"
    return "never" if share == 0 and is_wrong and not is_taken.any() else "unknown"


def is_at_random(scored: ScoredSamples) -> bool:
    even = scored.is_open / scored.is_open.sum(axis=1, keepdims=True)
    return bool(np.allclose(scored.odds, even))


def likeness(scored: ScoredSamples) -> Lines | None:
    """One rule or two that choose nearly as the strategy did, if there are such."""
    if len(scored.scores) < _FEWEST_SAMPLES:
        return None
    agreeing = copy(scored)
    agreeing.scores = (scored.odds > 0).astype(float)
    agreeing.most_rankings = _MOST_RANKINGS  # with no noise to fit, it is safe to try more
    never = np.zeros(len(agreeing.scores))
    agrees = {lines: agreeing.played(lines, never) for lines in agreeing.fresh_starts(1)}
    for lines, chances in agrees.items():
        # A ranking is the rule itself, however its ties were settled.
        if len(lines) == 1 and lines[0].by and lines[0].by.kind != "yes or no" and chances.all():
            return lines
    close = max(_CLOSE, max(chances.mean() for chances in agrees.values()) - 0.01)
    return next((lines for lines, chances in agrees.items() if chances.mean() >= close), None)
