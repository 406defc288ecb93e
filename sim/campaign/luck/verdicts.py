"""Each player's and each die's figures and verdict. All tests share one false-alarm rate."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from math import inf, log, sqrt
from statistics import NormalDist
from typing import cast

from forklore.sim.campaign.luck.distributions import distribution
from forklore.sim.campaign.luck.fairness import (
    FEWEST,
    Finding,
    findings,
    seems_sorted,
    sum_test,
    z_of,
)
from forklore.sim.campaign.luck.results import (
    Count,
    DieLuck,
    PlayerLuck,
    Streak,
    TableLuck,
    Verdict,
)
from forklore.sim.campaign.luck.tally import Player, Tally
from forklore.sim.campaign.results import Luck
from forklore.sim.dice.pool_rules import die_name
from forklore.sim.engine.core.story import counted, listed

FALSE_ALARMS = 0.05
"""The most often that a table of fair dice has anyone called lucky or unlucky, or any die unfair."""

ENOUGH = 20
"""With fewer throws, that nothing was found says nothing."""

_MOST_BARS = 20
_EULER = 0.5772


def judge_table(
    players: Mapping[str, Player], name_of: Callable[[str], str], notes: Iterable[str] = ()
) -> TableLuck:
    of_dice = {
        (who, faces): findings(tally, player.lost)
        for who, player in players.items()
        for faces, tally in player.dice.items()
    }
    tests = sum(map(len, of_dice.values()))
    tests += sum(_size(_judged_dice(player)) >= FEWEST for player in players.values())
    dice = [
        _of_die(who, name_of(who), players[who].dice[faces], found, tests)
        for (who, faces), found in of_dice.items()
    ]
    ranked = [_of_player(who, player, name_of, tests) for who, player in players.items()]
    thrown: Counter[str] = Counter()
    for one in dice:
        thrown[one.die] += one.rolls
    return TableLuck(
        players=tuple(sorted(ranked, key=_rank)),
        dice=tuple(sorted(dice, key=lambda one: (-thrown[one.die], one.die, _rank(one)))),
        notes=(*notes, *_notes(players, dice)),
    )


def by_actor(players: Mapping[str, Player], table: TableLuck) -> dict[str, Luck]:
    """Each alias's own figures, with the verdict on whoever made most of its rolls."""
    verdicts = {one.who: one for one in table.players}
    shares: dict[str, list[tuple[int, str]]] = {}
    faces: dict[str, list[tuple[int, int, float, float | None]]] = {}
    for who, player in players.items():
        for actor, rolls in player.rolls.items():
            shares.setdefault(actor, []).append((rolls, who))
        counting = {tally.faces for tally in _judged_dice(player)}
        for tally in player.dice.values():
            for (actor, kept, face, sign), times in tally.seen.items():
                fair = distribution(tally.faces, kept)
                counts = tally.faces in counting and kept != "unknown" and sign
                score = sign * fair.scores[fair.bar(face)] if counts else None
                faces.setdefault(actor, []).append((times, face, fair.mean, score))

    def luck(actor: str) -> Luck:
        own, player = faces.get(actor, []), verdicts[max(shares[actor])[1]]
        dice = sum(times for times, *_ in own)
        expected = sum(times * mean for times, _, mean, _ in own)
        scored = [(times, score) for times, *_, score in own if score is not None]
        size = sum(times for times, _ in scored)
        return Luck(
            rolls=sum(rolls for rolls, _ in shares[actor]),
            dice=dice,
            mean=sum(times * face for times, face, *_ in own) / dice if dice else None,
            expected=round(expected / dice, 9) if dice else None,
            z=sum(times * score for times, score in scored) / sqrt(size) if size else None,
            player=player.who,
            verdict=player.verdict,
        )

    return {actor: luck(actor) for actor in shares}


def _rank(one: PlayerLuck | DieLuck) -> float:
    return inf if one.z is None else -one.z


def _size(tallies: Iterable[Tally]) -> int:
    return sum(tally.scored_faces for tally in tallies)


def _judged_dice(player: Player) -> list[Tally]:
    """The dice that their luck is judged on: none, if that would leave out most of their faces."""
    whole = [tally for tally in player.dice.values() if tally.is_complete]
    seen = sum(tally.seen.total() for tally in player.dice.values())
    return whole if 2 * _size(whole) >= seen else []


def _outcome(found: Sequence[Finding], tests: int, size: int) -> tuple[bool | None, str]:
    """Whether dice passed their tests, or None if that cannot be told, and the reason."""
    failed = [one for one in found if one.at_best * tests <= FALSE_ALARMS]
    if failed:
        return False, min(failed, key=lambda one: one.at_best).what
    if any(one.chance * tests <= FALSE_ALARMS for one in found):
        return None, "it depends on the natural rolls that are missing"
    return (True, "") if size >= ENOUGH else (None, "too few rolls")


def _what_is_missing(tallies: Sequence[Tally]) -> str:
    missing, unsure = sum(one.missing for one in tallies), sum(one.unsure for one in tallies)
    causes = [f"{counted(missing, 'natural roll')} missing"] * bool(missing)
    causes += [f"advantage unknown for {unsure:,}"] * bool(unsure)
    return " and ".join(causes) or "no faces recorded"


def _of_die(who: str, name: str, tally: Tally, found: Sequence[Finding], tests: int) -> DieLuck:
    rolls, is_complete = tally.seen.total(), tally.is_complete
    fair, reason = _outcome(found, tests, tally.sure)
    if not is_complete and fair is not False:
        fair, reason = None, _what_is_missing([tally])
    expected = sum(one.mean * times for one, _, times in tally.each())
    has_order = is_complete and not seems_sorted(tally)
    chance = min((one.at_best for one in found), default=1)
    return DieLuck(
        who=who,
        name=name,
        die=die_name(tally.faces),
        sides=len(tally.faces),
        rolls=rolls,
        missing=tally.missing,
        unsure=tally.unsure,
        mean=sum(face * times for _, face, times in tally.each()) / rolls if rolls else None,
        expected=round(expected / rolls, 9) if rolls else None,
        z=z_of([tally]) if is_complete else None,
        highest=_count_of(tally.faces[-1], tally),
        lowest=_count_of(tally.faces[0], tally),
        histogram=_histogram(tally),
        hot=_streak(1, tally) if has_order else None,
        cold=_streak(-1, tally) if has_order else None,
        fair=fair,
        p=None if fair is None else min(1, chance * tests),
        reason=reason,
    )


def _of_player(who: str, player: Player, name_of: Callable[[str], str], tests: int) -> PlayerLuck:
    counting = _judged_dice(player)
    doubtful = [tally for tally in player.dice.values() if not tally.is_complete]
    size, z, verdict, reason = _size(counting), None, None, _what_is_missing(doubtful)
    if size:
        z = z_of(counting, as_luck=True)
        found = [sum_test(counting, "lucky", "unlucky", as_luck=True)] if size >= FEWEST else []
        passed, reason = _outcome(found, tests, size)
        if passed is not None:
            verdict = cast(Verdict, reason or "as expected")
            left_out = listed([die_name(tally.faces) for tally in doubtful])
            reason = left_out and f"without the {left_out}: {_what_is_missing(doubtful)}"
    return PlayerLuck(
        who=who,
        name=name_of(who),
        aliases=tuple(dict.fromkeys(name_of(actor) for actor, _ in player.rolls.most_common())),
        rolls=player.rolls.total(),
        dice=size,
        z=z,
        ahead_of=NormalDist().cdf(z) if verdict and z is not None else None,
        verdict=verdict,
        reason=reason,
    )


def _notes(players: Mapping[str, Player], dice: Sequence[DieLuck]) -> Iterator[str]:
    if unsure := sum(one.unsure for one in dice):
        yield (
            f"For {counted(unsure, 'natural roll')}, the record does not say whether there was "
            "advantage. They are shown against plain rolls, and make nobody lucky or unlucky."
        )
    if missing := sum(one.missing for one in dice):
        yield (
            f"The record lacks {counted(missing, 'natural roll')}. People write some faces down "
            "more than others, so a die that lacks over 1 in 20 gets no verdict."
        )
    ways: Counter[int] = Counter()
    for tally in (tally for player in players.values() for tally in player.dice.values()):
        for seen, times in tally.seen.items():
            ways[seen.sign] += times
    if ways[-1]:
        yield (
            f"For {counted(ways[-1], 'natural roll')}, low was lucky: the die was subtracted, "
            "or rolled under a target."
        )
    if ways[0]:
        yield (
            f"For {counted(ways[0], 'natural roll')}, the record does not say whether the die was "
            "added or subtracted. They make nobody lucky or unlucky."
        )
    if lost := sum(player.lost for player in players.values()):
        yield f"In {counted(lost, 'roll')}, the record does not say which die was thrown."
    if chosen := sum(player.chosen for player in players.values()):
        yield f"Left out {counted(chosen, 'roll')} that a fork chose, and nobody threw."
    if forklores := sum(player.forklores for player in players.values()):
        yield f"Left out {counted(forklores, 'roll')} that Forklore made, and nobody threw."


def _count_of(face: int, tally: Tally) -> Count:
    seen = sum(times for _, shown, times in tally.each() if shown == face)
    expected = sum(times * fair.chance(face) for fair, _, times in tally.each())
    return Count(first=face, last=face, seen=seen, expected=round(expected, 9))


def _histogram(tally: Tally) -> tuple[Count, ...]:
    bars = distribution(tally.faces).bars
    seen, expected = [0] * len(bars), [0.0] * len(bars)
    for fair, face, times in tally.each():
        seen[fair.bar(face)] += times
        expected = [due + times * p for due, p in zip(expected, fair.chances, strict=True)]
    width = -(-len(bars) // _MOST_BARS)
    parts = (slice(start, start + width) for start in range(0, len(bars), width))
    return tuple(
        Count(
            first=bars[part][0][0],
            last=bars[part][-1][1],
            seen=sum(seen[part]),
            expected=round(sum(expected[part]), 9),
        )
        for part in parts
    )


def _streak(sign: int, tally: Tally) -> Streak | None:
    """The longest run of high rolls, or with -1 of low ones. A middling roll ends either."""
    longest = start = at = 0
    for side, run in groupby(tally.order):
        length = sum(1 for _ in run)
        if side == sign and length > longest:
            longest, start = length, at
        at += length
    # A die with faces of its own may be lopsided, and then `usual` would be wrong.
    if not longest or at < FEWEST or not isinstance(tally.faces, range):
        return None
    chance = (1 - tally.order.count(0) / at) / 2
    usual = (log(at * (1 - chance)) + _EULER) / -log(chance) - 0.5
    return Streak(rolls=longest, seq=tally.seqs[start], usual=usual)
