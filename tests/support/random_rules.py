"""Random scenarios with rules of every trigger and role, over those of `random_scenarios`."""

from dataclasses import replace

from hypothesis import strategies as st

from support.random_scenarios import ACTIONS, _Here, _Maker

# Each with its roles, the numbers that a rule reads, and those that it may change.
_BUILT_IN = {
    "put-out": (("actor",), ("args.days",), ()),
    "kill": (("actor",), (), ()),
    "recover": (("actor",), (), ()),
    "level-up": (("actor",), ("args.by",), ("args.by",)),
    "take-cards": (("actor",), ("args.cards",), ()),
    "play-card": ((), ("args.card.power",), ()),
    "change": ((), ("args.by", "(args.counter == 'hp')"), ()),
    "draw": ((), (), ()),
    "test": ((), (), ()),
    "do": ((), (), ()),
    "repeat": ((), (), ()),
    "recruit": ((), (), ()),
}
EVENTS = {
    "counter.changed": ((), ("event.by", "event.value", "(event.counter == 'hp')")),
    "counter.started": (("actor",), ("event.value",)),
    "character.felled": (("actor",), ("event.until",)),
    "character.recovered": (("actor",), ()),
    "character.died": (("actor",), ()),
    "character.joined": (("actor",), ("event.level", "(event.side == 'foes')")),
    "level.gained": (("actor",), ("event.level",)),
    "cards.moved": ((), ("sum(c in event.cards by c.power)", "(event.why == 'spent')")),
    "deck.drawn": ((), ("(event.deck == 'fate')",)),
    "deck.reshuffled": ((), ("event.ran_out",)),
    "table.read": ((), ("event.entry",)),
    "note.made": ((), ()),
    "day.reset": ((), ("event.day",)),
}
_OF_TRACKERS = {
    "tracker.moved": ((), ("event.by", "event.position")),
    "tracker.resolved": ((), ("(event.winner == 'players')",)),
}
_WITHOUT_ACTOR = ("deck.drawn", "deck.reshuffled", "day.reset", *_OF_TRACKERS)


def scenarios(**options):
    return st.randoms(use_true_random=False).map(lambda random: scenario(random, **options))


def scenario(random, solvable=False):
    return with_rules(RuleMaker(random, solvable), EVENTS)


def with_rules(maker, events):
    data = maker.scenario()
    events = events | (_OF_TRACKERS if "trackers" in data else {})
    data["counters"]["seen"] = {"min": -(10**6), "max": 10**6}
    for owner in (data, *data["characters"].values()):
        count = maker.random.randint(owner is data, 1 if maker.solvable else 3)
        owner["rules"] = {
            maker.fresh("rule"): maker.rule(events, owner is not data) for _ in range(count)
        }
    return data


class RuleMaker(_Maker):
    def rule(self, events, is_owned):
        trigger = self.one("before", "instead", "after", "on")
        changed = ()
        if trigger == "on":
            roles, numbers = events[subject := self.one("counter.changed", *events)]
        elif self.now_and_then():
            roles, numbers, changed = _BUILT_IN[subject := self.one(*_BUILT_IN)]
        else:
            subject, roles = self.one(*ACTIONS), ("actor", "target")
            numbers = changed = ("args.bonus",)
        changed = {"before": changed, "after": ("result",)}.get(trigger, ())
        here = _Here(roles, room=1).knowing("given", *numbers, *changed)
        rule = {trigger: subject, **self.some(priority=lambda: self.random.randint(-1, 1))}
        if is_owned:
            here = here.knowing("person", "owner")
            choices = ("anyone",) if subject in _WITHOUT_ACTOR else ("actor", "actor", "anyone")
            rule["role"] = self.one(*choices, "target" in roles and "target")
        rule |= self.some(2, when=lambda: self.condition(here))
        # Rules that call what other rules watch multiply, so only a few do.
        if self.now_and_then(2) and rule.get("role") != "anyone":
            callees = ACTIONS[ACTIONS.index(subject) :] if subject in ACTIONS else ACTIONS[2:]
            here = replace(here, actions=tuple(callees), may_act=True)
        # What it read and when it played both show in the end.
        read = " + ".join([*numbers, *changed, str(self.random.randint(1, 9))])
        script = f"counters.seen = counters.seen / 2 * 3 - counters.seen / 7 * 7 + {read}\n"
        script += self.script(here, 2)
        if changed:
            script += f"{self.one(*changed)} {self.one('+=', '=')} {self.one('1d2', '1')}\n"
        if trigger == "instead" and subject in ACTIONS and self.now_and_then(2):
            script += f"return {subject.replace('-', '_')}(bonus = args.bonus)\n"
        return rule | {"do": script}
