"""The trackers' rules once more, as scripts, so that a game with trackers can be compiled."""

from collections.abc import Callable
from functools import partial

from forklore.sim.dice.syntax import Call, Chain, If, Node, Number, chained, rewritten
from forklore.sim.engine.core.facts import NUMBER, TEXT, list_of
from forklore.sim.engine.kit import Event, Rules, View
from forklore.sim.engine.language import offers
from forklore.sim.engine.language.typed import form
from forklore.sim.systems.mechanics.trackers import events
from forklore.sim.systems.mechanics.trackers.settings import Tracker
from forklore.sim.systems.mechanics.trackers.state import Track, trackers

_FACTIONS = (None, "players", "opposition", "third")

_CELLS: dict[str, Callable[[Track], int]] = {
    "position": lambda track: track.position,
    "rolls": lambda track: track.rolls,
    "periods": lambda track: track.periods,
    "split": lambda track: track.lower is not None,
    "lower": lambda track: track.lower or 0,
    "dropped": lambda track: _FACTIONS.index(track.dropped),
    "winner": lambda track: _FACTIONS.index(track.winner),
}
_ENDINGS = {"won": "winner == players", "lost": "winner == opposition", "resolved": "winner != 0"}

_ROLL = """
let roll = upper_die
let was = position
let toward = (roll > was) - (roll < was)
let usual = 1 + further * ((roll == 1) + (roll == sides))
position += toward * pull * step
upper_moved
rolls += 1
periods += 1
if split:
    roll = lower_die
    was = lower
    toward = (roll > was) - (roll < was)
    usual = 1 + further * ((roll == 1) + (roll == sides))
    lower += toward * pull * step
    lower_moved
    rolls += 1
elif can_split and roll == was and lose_at + 1 < was and was < top - 1:
    if (dropped == 0 or (dropped == third and split_again)) and splits:
        split = 1
        lower = was - 1
        position = was + 1
        has_split
let pushed = 0
"""
_PUSH = """
let was = position
position += args.by
upper_moved
let pushed = 1
"""
_JUDGE = """
if split:
    if lower >= position:
        dropped = third
        position = (lower + position) / 2
        split = 0
    elif lower <= lose_at and position >= top:
        winner = third
    elif lower <= lose_at:
        dropped = players
        split = 0
    elif position >= top:
        dropped = opposition
        position = lower
        split = 0
    if not split: has_dropped
if not winner:
    if lose_at < position and position < top: succeed
    winner = if(position >= top, players, opposition)
    if winner == dropped: winner = third
periods += pushed
is_resolved
if winner == players: on_win
elif winner == opposition: on_loss
else: on_third
"""


@trackers.offers
def _offer(rules: Rules) -> offers.Offer:
    keys = list(trackers.settings(rules))
    gauges = {
        f"trackers.{key}.{name}": _phrasing(rules, key).expression(text)
        for key in keys
        for name, text in (_ENDINGS | {"third": "winner == third"}).items()
    }
    for name in _ENDINGS:
        each = tuple(("+", gauges[f"trackers.{key}.{name}"]) for key in keys)
        gauges[f"trackers.{name}"] = Chain(Number(0), each) if each else Number(0)
    return offers.Offer(
        {f"trackers.{key}.{name}": partial(_read, key, name) for key in keys for name in _CELLS},
        gauges,
        {
            "roll-tracker": offers.Rule("tracker", partial(_body, rules, "roll", _ROLL), _refusal),
            "push-tracker": offers.Rule(
                "tracker", partial(_body, rules, "push", _PUSH), _refusal, ("by",)
            ),
        },
        (events.TrackerMoved, events.TrackerSplit, events.FactionDropped, events.TrackerResolved),
    )


def _read(key: str, name: str, view: View) -> int:
    return _CELLS[name](trackers.state(view)[key])


def _body(rules: Rules, cause: str, text: str, key: str) -> form.Block:
    return _phrasing(rules, key, cause).script(text + _JUDGE)


def _refusal(key: str) -> tuple[Node, str]:
    return offers.cell(f"trackers.{key}.winner"), f"the tracker '{key}' is resolved already"


def _events(key: str, why: str) -> dict[str, Node]:
    def emitted(kind: type[Event], **fields: Node) -> Node:
        return offers.Emit(kind, (("tracker", form.Constant(TEXT, key)), *fields.items()))

    def moved(to: Node, is_lower: int) -> Node:
        by = chained("-", to, form.Local(NUMBER, "$was"))
        return emitted(events.TrackerMoved, cause=cause, by=by, position=to, lower=Number(is_lower))

    def faction(name: str) -> Node:
        names = tuple(form.Constant(TEXT, one) for one in _FACTIONS if one)
        return form.Item(TEXT, form.ListOf(list_of(TEXT), names), cell(name))

    def cell(name: str) -> Node:
        return offers.cell(f"trackers.{key}.{name}")

    cause, upper, lower = form.Constant(TEXT, why), cell("position"), cell("lower")
    return {
        "upper_moved": moved(upper, 0),
        "lower_moved": moved(lower, 1),
        "has_split": emitted(events.TrackerSplit, lower=lower, upper=upper),
        "has_dropped": emitted(events.FactionDropped, faction=faction("dropped"), position=upper),
        "is_resolved": emitted(events.TrackerResolved, winner=faction("winner"), cause=cause),
    }


def _step(rule: Tracker) -> Node:
    """The tracker's formula, over the locals of `_ROLL`."""
    if not rule.step:
        return form.Local(NUMBER, "$usual")
    names: dict[str, Node] = {
        "roll": form.Local(NUMBER, "$roll"),
        "position": form.Local(NUMBER, "$was"),
        "sides": Number(rule.sides),
        "usual": form.Local(NUMBER, "$usual"),
    }
    steps = rewritten(
        rule.step.form, lambda node: names[node.name] if isinstance(node, form.AtHand) else node
    )
    return If(form.Local(NUMBER, "$toward"), Call("round", steps), Number(0))


def _phrasing(rules: Rules, key: str, cause: str = "") -> offers.Phrasing:
    rule, own = trackers.settings(rules)[key], f"trackers.{key}"
    meanings: dict[str, Node] = {name: offers.cell(f"{own}.{name}") for name in _CELLS}
    meanings |= {name: Number(at) for at, name in enumerate(_FACTIONS) if name}
    for name in ("sides", "lose_at", "top", "split_again"):
        meanings[name] = Number(getattr(rule, name))
    for name in ("on_win", "on_loss", "on_third"):
        meanings[name] = offers.Play(getattr(rule, name))
    meanings |= {
        "further": Number(rule.extreme_step - 1),
        "step": _step(rule),
        "can_split": Number(rule.split_chance > 0),
        "pull": Number(-1 if rule.repel else 1),
        "upper_die": offers.die(rule.sides, own),
        "lower_die": offers.die(rule.sides, f"{own}.lower"),
        "splits": offers.Chance(rule.split_chance, f"{own}.split"),
        "args.by": form.AtHand(NUMBER, "args.by"),
    }
    return offers.Phrasing(rules, meanings | _events(key, cause))
