"""Where every card lies, and the tally of the games so far."""

from collections.abc import Iterable

from forklore.sim.engine.kit import HIDDEN, Frozen, FrozenMap, System, View, replace
from forklore.sim.systems.blocks.turns import in_turn
from forklore.sim.systems.games.wishstone import events
from forklore.sim.systems.games.wishstone.cards import CHARACTERS, MAIN, Role, rank, role_of
from forklore.sim.systems.games.wishstone.events import Cards
from forklore.sim.systems.games.wishstone.settings import Sheet, Wishstone


class Player(Frozen):
    """`face_up` is their character and, after a Joker, the card whose ability it has."""

    face_up: Cards = ()
    will: Cards = ()
    hand: Cards = ()
    began_as: str = ""

    @property
    def role(self) -> Role:
        return role_of(self.face_up)


class Record(Frozen):
    won: int = 0
    played: int = 0


class Tally(Frozen):
    """`endings` counts games. `groups` has a record for each seat, kind of character and policy."""

    games: int = 0
    turns: int = 0
    endings: FrozenMap[str, int] = FrozenMap()
    groups: FrozenMap[str, Record] = FrozenMap()
    wins: FrozenMap[str, int] = FrozenMap()


class Game(Frozen):
    """`players` are in seat order. `table` is the challenge, then the cards played toward it."""

    players: FrozenMap[str, Player] = FrozenMap()
    deck: Cards = ()
    discards: Cards = ()
    table: Cards = ()
    characters: Cards = ()
    holder: str | None = None
    turn: str | None = None
    turns: int = 0
    under_way: bool = False
    tally: Tally = Tally()

    @property
    def still_in(self) -> list[str]:
        return [actor for actor, player in self.players.items() if player.face_up]

    def left_of(self, actor: str) -> str:
        """The next player who is still in."""
        return in_turn(list(self.players), actor, self.still_in)[0]


wishstone = System(
    "wishstone",
    "A Heckadeck game of challenges, harm and wishes",
    settings=Wishstone,
    state=Game,
    version=2,
)
sheets = wishstone.sheet(Sheet)


def _plus(pile: Cards, cards: Iterable[str]) -> Cards:
    return tuple(sorted((*pile, *cards)))


def _less(pile: Cards, cards: Iterable[str]) -> Cards:
    left = list(pile)
    for card in cards:
        left.remove(card)
    return tuple(left)


def _with(game: Game, actor: str, **piles: Cards) -> Game:
    """The game with some of one player's piles replaced."""
    player = replace(game.players[actor], **piles)  # type: ignore[arg-type]
    return replace(game, players=game.players.set(actor, player))


@wishstone.on(events.GameBegan)
def _began(game: Game, event: events.GameBegan) -> Game:
    players = FrozenMap({actor: Player() for actor in event.players})
    deck, characters = _plus((), MAIN.cards), _plus((), CHARACTERS.cards)
    return Game(players, deck, characters=characters, under_way=True, tally=game.tally)


@wishstone.on(events.WillDrawn)
def _will_drawn(game: Game, event: events.WillDrawn) -> Game:
    game = _with(game, event.actor, will=_plus(game.players[event.actor].will, event.cards))
    return replace(game, characters=_less(game.characters, event.cards))


@wishstone.on(events.CharacterPlayed)
def _character_played(game: Game, event: events.CharacterPlayed) -> Game:
    was = game.players[event.actor]
    will = _plus(_less(was.will, [event.card]), was.face_up[:1])
    player = Player((event.card,), will, was.hand, was.began_as or rank(event.card))
    return replace(
        game,
        players=game.players.set(event.actor, player),
        characters=_plus(game.characters, was.face_up[1:]),
    )


@wishstone.on(events.AbilityBorrowed)
def _borrowed(game: Game, event: events.AbilityBorrowed) -> Game:
    game = _with(game, event.actor, face_up=(*game.players[event.actor].face_up, event.card))
    return replace(game, characters=_less(game.characters, [event.card]))


@wishstone.on(events.HandFilled)
def _hand_filled(game: Game, event: events.HandFilled) -> Game:
    game = _with(game, event.actor, hand=_plus(game.players[event.actor].hand, event.cards))
    return replace(game, deck=_less(game.deck, event.cards))


@wishstone.on(events.DeckRefilled)
def _refilled(game: Game, event: events.DeckRefilled) -> Game:
    return replace(game, deck=_plus(game.deck, game.discards), discards=())


@wishstone.on(events.TurnBegan)
def _turn_began(game: Game, event: events.TurnBegan) -> Game:
    return replace(game, turn=event.actor, turns=game.turns + 1)


@wishstone.on(events.ChallengeSet)
def _challenge_set(game: Game, event: events.ChallengeSet) -> Game:
    return replace(
        game,
        deck=_less(game.deck, (event.card, *event.discarded)),
        discards=_plus(game.discards, event.discarded),
        table=(event.card,),
    )


@wishstone.on(events.CardPlayed)
def _card_played(game: Game, event: events.CardPlayed) -> Game:
    player, card = game.players[event.actor], [event.card]
    game = replace(game, table=(*game.table, event.card))
    if event.source == "hand":
        return _with(game, event.actor, hand=_less(player.hand, card))
    if event.source == "will":
        return _with(game, event.actor, will=_less(player.will, card))
    return replace(game, deck=_less(game.deck, card))


@wishstone.on(events.ChallengeEnded)
def _challenge_ended(game: Game, event: events.ChallengeEnded) -> Game:
    spent = game.table[1:] if event.kept else game.table
    will = [card for card in spent if card in CHARACTERS.cards]
    if event.kept:
        game = _with(game, event.actor, hand=_plus(game.players[event.actor].hand, [event.card]))
    return replace(
        game,
        table=(),
        discards=_plus(game.discards, _less(spent, will)),
        characters=_plus(game.characters, will),
    )


@wishstone.on(events.CardsDiscarded)
def _discarded(game: Game, event: events.CardsDiscarded) -> Game:
    game = _with(game, event.actor, hand=_less(game.players[event.actor].hand, event.cards))
    return replace(game, discards=_plus(game.discards, event.cards))


@wishstone.on(events.CardsTraded)
def _traded(game: Game, event: events.CardsTraded) -> Game:
    mine, theirs = game.players[event.actor].hand, game.players[event.target].hand
    game = _with(game, event.actor, hand=_plus(_less(mine, event.given), event.taken))
    return _with(game, event.target, hand=_plus(_less(theirs, event.taken), event.given))


@wishstone.on(events.OmnihedronTaken)
def _taken(game: Game, event: events.OmnihedronTaken) -> Game:
    return replace(game, holder=event.actor)


@wishstone.on(events.WillLost)
def _will_lost(game: Game, event: events.WillLost) -> Game:
    game = _with(game, event.actor, will=_less(game.players[event.actor].will, [event.card]))
    return replace(game, characters=_plus(game.characters, [event.card]))


@wishstone.on(events.PlayerEliminated)
def _eliminated(game: Game, event: events.PlayerEliminated) -> Game:
    player = game.players[event.actor]
    return replace(
        _with(game, event.actor, face_up=(), hand=()),
        discards=_plus(game.discards, player.hand),
        characters=_plus(game.characters, player.face_up),
        holder=None if game.holder == event.actor else game.holder,
    )


@wishstone.on(events.GameEnded)
def _ended(game: Game, event: events.GameEnded) -> Game:
    tally = game.tally
    groups, wins = tally.groups, tally.wins
    for seat, (actor, player) in enumerate(game.players.items(), 1):
        won = actor in event.winners
        wins = wins.set(actor, wins.get(actor, 0) + won)
        for group in (f"seat_{seat}", player.began_as, event.policies[actor]):
            record = groups.get(group, Record())
            groups = groups.set(group, Record(record.won + won, record.played + 1))
    ending = "nobody" if event.ending == "darkness" and not event.winners else event.ending
    endings = tally.endings.set(ending, tally.endings.get(ending, 0) + 1)
    tally = Tally(tally.games + 1, tally.turns + game.turns, endings, groups, wins)
    return replace(game, turn=None, under_way=False, tally=tally)


@wishstone.hides
def _as_seen(view: View, viewer: str | None) -> Game:
    """The piles are face down too, or a rival's cards would be those that they lack."""
    game = wishstone.state(view)
    players = {
        actor: one if actor == viewer else replace(one, will=_down(one.will), hand=_down(one.hand))
        for actor, one in game.players.items()
    }
    return replace(
        game,
        players=FrozenMap(players),
        deck=_down(game.deck),
        discards=_down(game.discards),
        characters=_down(game.characters),
    )


def _down(cards: Cards) -> Cards:
    return (HIDDEN,) * len(cards)
