"""What is measured of the games played: their length, how they end, and who wins."""

from collections.abc import Callable, Iterator
from functools import partial

from forklore.sim.engine.kit import Gauge, Rate, Rules, Trait, View
from forklore.sim.systems.games.wishstone.cards import KINDS
from forklore.sim.systems.games.wishstone.state import Record, Tally, wishstone

_ENDINGS = {
    "survivor": "the share of games won by a last survivor",
    "darkness": "the share of games won with the Omnihedron",
    "nobody": "the share of games that Darkness ended with no holder",
    "cap": "the share of games cut short at the cap on turns",
}


@wishstone.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    yield Gauge("wishstone.games", lambda view: _tally(view).games, "games finished")
    turns = _per_game(_turns, is_share=False)
    yield Gauge("wishstone.turns", turns, "the turns that a game takes", metric=True)
    for ending, meaning in _ENDINGS.items():
        read = _per_game(partial(_ended, ending))
        yield Gauge(f"wishstone.ended.{ending}", read, meaning, metric=True)
    seats = range(1, wishstone.settings(rules).seats + 1)
    groups = {f"seat_{seat}": f"seat {seat}" for seat in seats}
    groups |= {kind: f"those who begin as a {kind.title()}" for kind in KINDS}
    groups |= {policy: f"the {policy} policy" for policy in ("sensible", "random")}
    for group, who in groups.items():
        read = _per_game(partial(_won, group))
        yield Gauge(f"wishstone.won.{group}", read, f"the win rate of {who}", metric=True)


@wishstone.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    yield Trait("wishstone.wins", lambda view, actor: _tally(view).wins.get(actor, 0), "games won")


def _tally(view: View) -> Tally:
    return wishstone.state(view).tally


def _turns(view: View) -> tuple[int, int]:
    return _tally(view).turns, _tally(view).games


def _ended(ending: str, view: View) -> tuple[int, int]:
    return _tally(view).endings.get(ending, 0), _tally(view).games


def _won(group: str, view: View) -> tuple[int, int]:
    record = _tally(view).groups.get(group, Record())
    return record.won, record.played


def _per_game(counts: Callable[[View], tuple[int, int]], is_share: bool = True) -> Rate:
    return Rate(counts, "no such game of the Wishstone has been played", is_share)


@wishstone.shows
def _shown(view: View) -> object:
    game = wishstone.state(view)
    return {
        "games": game.tally.games,
        "turn": game.turns,
        "playing": game.turn,
        "omnihedron": game.holder,
        "table": list(game.table),
        "deck": len(game.deck),
        "discards": len(game.discards),
        "players": {
            actor: {"character": list(one.face_up), "will": list(one.will), "hand": list(one.hand)}
            for actor, one in game.players.items()
        },
    }
