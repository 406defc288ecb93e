"""Valid scenarios made at random, which between them use all that entries and scripts can say.

`scenarios()` is the strategy, and `scenario(Random(seed))` makes one without Hypothesis. Each is
the data of a scenario file. They are quick to play, and few meet an error in play.
"""

import json
from dataclasses import dataclass, replace
from textwrap import indent

from hypothesis import strategies as st

from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems import BUILT_IN

FEW_DICE = ["1d2", "d3", "1d4", "2d2", "2d3kh", "d{0,0,1,5}", "1dF", "1d4ro1", "2d3cs>=2"]
DICE = [
    *FEW_DICE,
    *["1d20", "3d6", "d%", "4dF", "4d6kh3", "2d20kl", "4d6dl", "3d6dh1", "1d6!", "3d10!>=9"],
    *["2d6!5", "2d6!!", "2d6!!kh1", "2d6ro<=2", "2d6rr1", "3d4min3", "3d6max5", "4d10cs>=7"],
    *["4d10cs>=7df=1", "3d6!kh2", "3d6ro1kh2", "2d6[fire]", "(1d3)d4", "1d(1d4 + 1)"],
    *["{1d10, 1d8, 2d6}kh2", "{1d6, 1d4 + 1}kl", "{1d6, 1d8}cs>=4", "2d10cs<(1d6 + 1)"],
]
POOLS = ["3d6", "2d4 + 1", "4d6kh3", "3d6cs>=5", "2d6!", "2d3"]
GROUPS = ["party", "foes", "goblin", "ana", "bo"]
ACTIONS = ["raid", "strike", "try-luck"]
"""Each calls only those after it, so none goes round for ever."""
ROOM = "sides.foes.size < 40"
"""Recruits who recruit would double until a day's limit, which takes hours."""


def scenarios(**options):
    return st.randoms(use_true_random=False).map(lambda random: scenario(random, **options))


def scenario(random, solvable=False):
    """One that is `solvable` has few and small dice, so that every way can be followed."""
    return _Maker(random, solvable).scenario()


def rules_from(data):
    return Rulebook(data, BUILT_IN)


def as_toml(data):
    return "".join(f"{key} = {_inline(value)}\n" for key, value in data.items())


def _inline(value):
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_inline(one)}' for key, one in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return f"'''\n{value}'''" if "\n" in str(value) else json.dumps(value)


@dataclass(frozen=True)
class _Here:
    """What can be used at one place. `locals` are pairs of a kind and a name."""

    roles: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    locals: tuple[tuple[str, str], ...] = ()
    may_act: bool = False
    may_roll: bool = True
    in_script: bool = False
    in_loop: bool = False
    may_return: bool = False
    room: int = 2

    def knowing(self, kind, *names):
        return replace(self, locals=(*self.locals, *((kind, name) for name in names)))

    def named(self, *kinds):
        return [name for kind, name in self.locals if kind in kinds]

    @property
    def deeper(self):
        return replace(self, room=self.room - 1)

    @property
    def calm(self):
        return replace(self, may_roll=False)


class _Maker:
    def __init__(self, random, solvable):
        self.random = random
        self.solvable = solvable
        self.names = 0

    def one(self, *options):
        """Of those that are not false. A function is called, so that only one is made."""
        taken = self.random.choice([option for option in options if option])
        return taken() if callable(taken) else taken

    def now_and_then(self, times=3):
        return self.random.randint(1, times) == times

    def some(self, times=3, **keys):
        taken = {key: value for key, value in keys.items() if self.now_and_then(times)}
        return {key: value() if callable(value) else value for key, value in taken.items()}

    def several(self, make, most):
        return [make() for _ in range(self.random.randint(1, 2 if self.solvable else most))]

    def fresh(self, stem):
        self.names += 1
        return f"{stem}_{self.names}"

    # The scenario

    def scenario(self):
        top = _Here(actions=tuple(ACTIONS), may_act=True, room=1 if self.solvable else 2)
        calm = _Here(may_roll=False, room=1)
        return {
            "days": 1 if self.solvable else self.random.randint(1, 3),
            **self.some(
                until=lambda: self.one("counters.gold > 12", "not any(x in sides.foes)"),
                setup=lambda: self.behaviour(top.deeper),
            ),
            "schedule": self.behaviour(top, most=4),
            "characters": self.characters(),
            "counters": self.counters(),
            "decks": self.decks(),
            "tables": self.tables(),
            "actions": {name: self.action(ACTIONS[at:]) for at, name in enumerate(ACTIONS, 1)},
            **self.some(trackers=self.trackers),
            "metrics": {
                "score": self.number(calm),
                "holds": self.condition(calm),
                "share": "counters.gold / (1 + counters.alarm) + 0.25",
                "per_alarm": "counters.gold / counters.alarm",
            },
        }

    def characters(self):
        def sheet(side, **more):
            damage = self.one("1d2", "1d3 + actor.might", "(actor.might)d2", 2)
            stats = {"might": self.random.randint(0, 3), "grit": self.random.randint(2, 6)}
            return {"side": side, "stats": stats | {"damage": damage}, **more}

        ana = sheet("party", name="Ana", level=2)
        ana["stats"]["damage"] = "1d4"
        goblins = sheet("foes", count=self.random.randint(1, 3))
        return {"ana": ana, "bo": sheet("party"), "goblin": goblins}

    def counters(self):
        fallen = ["put_out()", "kill()", "put_out(days = 1)\ncounters.gold += 1d2\n"]
        alarms = [
            "counters.alarm = 0",
            "for x in sides.party:\n    x.luck -= 1\n",
            [{"action": "recruit", "kind": "goblin", "when": ROOM}],
        ]
        hp = {"per": "character", "start": "actor.grit", "min": 0, "max": "actor.grit"}
        hp |= self.some(2, on_min=lambda: self.one(*fallen), reset="actor.hp + 1")
        hp |= self.some(on_max='say "{actor} is whole."')
        alarm = {"min": 0, "max": 4} | self.some(2, on_max=lambda: self.one(*alarms))
        luck = {"per": "character", "start": 1, "min": -2, "max": "2 + actor.level"}
        return {
            "hp": hp,
            "luck": luck | self.some(reset=1, quiet=True),
            "gold": {"min": -99, "max": 99} | self.some(start=3, reset="counters.gold / 2"),
            "alarm": alarm | self.some(reset="counters.alarm - 1"),
        }

    def decks(self):
        bolt = {"name": "Bolt", "copies": 2, "stats": {"power": 3}, "suit": "fire"}
        bolt["do"] = self.script(_Here(roles=("actor",), room=1).knowing("card", "card"), 2)
        ward = {"name": "Ward", "stats": {"power": 1}, "do": "actor.hp += card.power"}
        fate = 3 if self.solvable else self.one("standard", 5, "heckadeck")
        return {"spells": {"cards": [bolt, ward, "Fizzle"]}, "fate": {"cards": fate}}

    def tables(self):
        def row(**keys):
            does = self.some(2, do=lambda: self.behaviour(_Here(room=0), most=1))
            return {"text": "Something.", **keys, **does, **self.some(success=True)}

        return {
            "omens": {"entries": [row(), row(success=False), "Nothing."]},
            "loot": {"entries": [row(weight=1), row(weight=3)]},
            "road": {
                "roll": self.one("1d4", "1d3 + counters.alarm"),
                "entries": [row(on="1-2"), row(on="3+")],
            },
        }

    def trackers(self):
        won = self.some(on_win="counters.gold += 5", on_loss=[{"action": "note", "text": "Lost."}])
        return {"plan": {"every": self.random.randint(1, 2), **won}}

    def action(self, callees):
        here = _Here(("actor", "target"), tuple(callees), may_act=True, room=1)
        here = here.knowing("given", "args.bonus")
        action = {"takes": {"bonus": 1}}
        action |= self.some(6, requires=lambda: self.condition(here.calm))
        if self.now_and_then():
            action["roll"] = f"{self.dice(here)} + args.bonus"
            here = here.knowing("given", "roll.total", "roll.natural", "roll.dice", "roll.count(1)")

            def band():
                does = self.some(2, do=lambda: self.behaviour(here.deeper, most=2))
                return self.some(name="hit", text="{actor} hits.", success=True) | does

            when = self.one("roll.total >= 4", "roll.natural == 1", "roll.count(2) > 0")
            action["outcomes"] = [{"when": when, **band()}, band() | self.some(success=False)]
        return action | {"do": self.behaviour(replace(here, may_return=True))}

    def behaviour(self, here, most=3):
        if self.now_and_then():
            here = replace(here, may_return=False)
            return self.several(lambda: self.entry(here), most)
        return self.script(here, most + 1)

    # Entries

    def entry(self, here):
        keys = self.one(
            dict,
            lambda: {"group": self.one(*GROUPS)},
            lambda: (
                {"actor": self.one(*GROUPS, *here.roles)}
                | self.some(prefer=lambda: self.one("actor.hp", "-actor.might"))
            ),
        )
        roles = {*here.roles, *["actor"] * bool(keys)}
        if self.now_and_then(2):
            keys |= {"target": self.one(*GROUPS)} | self.some(prefer_target="-target.hp")
            roles.add("target")
        here = replace(here, roles=tuple(sorted(roles)))
        keys |= self.some(5, when=lambda: self.condition(here), every=2, first=1)
        if here.room > 0:
            follows = lambda: self.behaviour(here.deeper, most=1)  # noqa: E731
            keys |= self.some(4, on_success=follows, on_failure=follows)
        action, arguments = self.deed(here)
        if action == "recruit":
            keys["when"] = ROOM
        return {"action": action, **keys, **arguments}

    def deed(self, here):
        has_actor, nests, inner = "actor" in here.roles, here.room > 0, here.deeper

        def amount():
            return {self.one("by", "by", "to"): self.number(here)}

        def option():
            return self.some(
                2,
                when=lambda: self.condition(inner.calm),
                prefer=lambda: self.plain(inner.calm),
                weight=2,
                text="So be it.",
                do=lambda: self.behaviour(inner, most=1),
            )

        def passes():
            return self.one(
                {"times": "1d2"}, {"until": "counters.alarm > 1", "cap": 2}, {"times": 2}
            )

        return self.one(
            lambda: ("change", {"counter": self.one("gold", "alarm"), **amount()}),
            has_actor and (lambda: ("change", {"counter": self.one("hp", "luck"), **amount()})),
            "target" in here.roles and ("change", {"counter": "hp", "of": "target", "by": "-1d3"}),
            lambda: ("test", {"that": self.condition(here)}),
            lambda: ("chance", {"odds": self.one("1/3", "25%", "counters.alarm / 3")}),
            lambda: ("roll", {"expression": self.dice(here)}),
            ("note", {"text": "{actor} waits."}),
            nests and (lambda: ("do", {"do": self.behaviour(inner)} | self.some(need=1))),
            nests and (lambda: ("choose", {"options": {"stay": option(), "go": option()}})),
            nests and (lambda: ("repeat", {"do": self.behaviour(inner, most=2), **passes()})),
            here.may_act and (lambda: self.errand(has_actor)),
            len(here.roles) == 2
            and here.actions
            and (lambda: (self.one(*here.actions), self.some(bonus=lambda: self.number(inner)))),
        )

    def errand(self, has_actor):
        """A system's action, with arguments that an entry and a script write alike."""
        return self.one(
            lambda: ("draw", {"table": self.one("omens", "loot", "road")} | self.some(cards=2)),
            lambda: ("draw", {"deck": self.one("fate", "spells")} | self.some(cards=2)),
            lambda: (
                "reshuffle",
                self.one({"deck": "spells"}, {"deck": "fate"}, {"table": "omens"}),
            ),
            ("recruit", {"kind": "goblin"}),
            has_actor and (lambda: ("take-cards", {"deck": "spells"} | self.some(cards=2))),
            has_actor and (lambda: ("put-out", self.some(2, days=1))),
            has_actor and (lambda: (self.one("recover", "level-up", "kill", "retire"), {})),
        )

    # Statements

    def script(self, here, most):
        return self.block(replace(here, in_script=True, in_loop=False), most)

    def block(self, here, most=2):
        text = ""
        for _ in range(self.random.randint(1, 2 if self.solvable else most)):
            if self.now_and_then():
                line, here = self.let(here)
                text += f"{line}\n"
            text += f"{self.statement(here).rstrip()}\n"
        return text

    def under(self, heading, here):
        return f"{heading}:\n{indent(self.block(here.deeper), '    ')}"

    def let(self, here):
        kind, value = self.one(
            lambda: ("number", f"0 + {self.plain(here)}"),
            lambda: ("some number", self.number(here)),
            lambda: ("roll", self.one(self.dice(here), f"{self.person(here)}.damage")),
            lambda: ("pool", "2d2" if self.solvable else self.one(*POOLS)),
            lambda: ("person", self.person(here)),
            lambda: ("maybe", self.picked(here, "person")),
            lambda: ("people", f"list({self.selection(here, 'person')})"),
            lambda: ("numbers", f"list({self.selection(here, 'number')})"),
            lambda: ("maybe card", self.picked(here, "card")),
            lambda: ("maybe number", self.picked(here, "number")),
            here.may_act and ("maybe card", 'draw(deck = "fate")'),
            here.may_act and ("cards", 'draw(deck = "fate", cards = 2)'),
        )
        name = self.fresh(kind.split()[-1])
        return f"let {name} = {value}", here.knowing(kind, name)

    def statement(self, here):
        nests, pools = here.room > 0, here.named("pool")
        sign = lambda: self.one("+=", "-=", "=")  # noqa: E731
        unsure = here.named("maybe", "maybe card", "maybe number")
        return self.one(
            lambda: f"counters.{self.one('gold', 'alarm')} {sign()} {self.number(here)}",
            lambda: f"{self.person(here)}.{self.one('hp', 'luck')} {sign()} {self.number(here)}",
            here.named("number")
            and (lambda: f"{self.one(*here.named('number'))} {sign()} {self.plain(here)}"),
            pools and (lambda: self.reroll(here, self.one(*pools))),
            unsure and (lambda: self.guarded(here, self.one(*unsure))),
            lambda: self.rarity(here),
            here.may_act and (lambda: self.call(here)),
            here.actions and (lambda: self.own_call(here)),
            nests and (lambda: self.branch(here)),
            nests and (lambda: self.loop(here)),
            nests and (lambda: self.each(here)),
            nests and (lambda: self.choose(here)),
        )

    def rarity(self, here):
        ending = self.one(
            "succeed",
            "fail",
            here.may_return and (lambda: f"return {self.number(here)}"),
            here.in_loop and "break",
        )
        roll = self.fresh("changed")
        return self.one(
            "pass  # for now",
            lambda: (
                f'say "{{{self.person(here)}}} has {{{self.plain(here.calm)}}}, by {{everyone}}."'
            ),
            f"let {roll} = 1d3\n{roll} += 1\ncounters.gold += {roll}",
            lambda: f"if {self.condition(here)}: {ending}",
            lambda: f"if {self.condition(here)}:\n\t{ending}".expandtabs(2),
        )

    def reroll(self, here, pool):
        which = self.one(" ", " if d < 3", " if d != 1", " if d < counters.alarm")
        picked = self.one("{}", "{}", "first({} by -d)", "random({})").format(f"d in {pool}{which}")
        return f"reroll {picked}\ncounters.gold += {self.reading(pool)}"

    def guarded(self, here, name):
        if name.startswith("number"):
            return f"if {name}:\n    counters.gold += {name}"
        sure = here.knowing("card" if name.startswith("card") else "person", name)
        return self.under(f"if {name}", sure)

    def branch(self, here):
        text = self.under(f"if {self.condition(here)}", here)
        text += self.under(f"elif {self.condition(here)}", here) if self.now_and_then() else ""
        return text + (self.under("else", here) if self.now_and_then(2) else "")

    def loop(self, here):
        inside, left = replace(here, in_loop=True), self.fresh("left")
        if self.now_and_then(2):
            return self.under(f"repeat {self.one('2', '1d2', 'counters.alarm - 2')}", inside)
        heading = f"let {left} = 2\nwhile {left} > 0 and ({self.condition(here)})"
        return f"{self.under(heading, inside)}    {left} -= 1"

    def each(self, here):
        kind = self.one("person", "person", "number", "card")
        selection = self.selection(here, kind)
        member = selection.split()[0]
        inside = replace(here, in_loop=True).knowing("given" if kind == "number" else kind, member)
        return self.under(f"for {selection}", inside)

    def choose(self, here):
        def option(name):
            condition = f" if {self.condition(here)}" if self.now_and_then(2) else ""
            score = f" by {self.plain(here)}" if self.now_and_then(2) else ""
            return self.under(f"option {name}{condition}{score}", here)

        options = map(option, ["hold", "press", "flee"][: self.random.randint(1, 3)])
        return f"choose plan:\n{indent(''.join(options), '    ')}"

    def own_call(self, here):
        doer = "" if "actor" in here.roles and self.now_and_then(2) else f"{self.person(here)}."
        given = self.some(bonus=lambda: self.number(here.deeper))
        if "target" not in here.roles or self.now_and_then():
            given["target"] = self.person(here)
        arguments = ", ".join(f"{key} = {value}" for key, value in given.items())
        return f"{doer}{self.one(*here.actions).replace('-', '_')}({arguments})"

    def call(self, here):
        who = self.person(here)
        action, given = self.errand(has_actor=True)
        arguments = ", ".join(f"{key} = {json.dumps(value)}" for key, value in given.items())
        card = self.one(*here.named("card"), f"first(c in {who}.hand)", f"choose(c in {who}.hand)")
        use = self.one("play_card(", "play_card(", "discard_card(", "give_card(target = 'bo', ")
        call = f"{who}.{action.replace('-', '_')}({arguments})"
        call = f"if {ROOM}: {call}" if action == "recruit" else call
        return self.one(
            call,
            call,
            f'{who}.take_cards(deck = "spells", cards = 2)\n{who}.{use}card = {card})',
            lambda: f'change(counter = "gold", by = {self.number(here.deeper)})',
        )

    # Values

    def dice(self, here):
        if self.solvable:
            return self.one(*FEW_DICE)
        sized = f"({self.person(here.calm)}.might)d{self.one('4', '6kh', '6cs>=4')}"
        return self.one(lambda: self.one(*DICE), lambda: self.one(*FEW_DICE), sized)

    def reading(self, roll):
        return roll + self.one(" ", ".total", ".natural", ".dice", ".count(1)", ".count(2)").strip()

    def plain(self, here):
        """A number with no division at its top, which may therefore rank things."""
        numbers = here.named("number", "some number", "given")
        rolls, cards = here.named("roll", "pool"), here.named("card")
        return self.one(
            lambda: str(self.random.randint(0, 4)),
            lambda: f"{self.person(here)}.{self.one('hp', 'luck', 'might', 'level', 'standing')}",
            lambda: self.one(
                *["counters.gold", "counters.alarm", "counters.alarm.max", "day"],
                *["sides.foes.standing", "sides.party.hp", "characters.goblin.alive"],
                *["characters.goblin.size", "decks.spells.left", "tables.omens.left"],
            ),
            numbers and (lambda: self.one(*numbers)),
            numbers and numbers[-1],
            rolls and (lambda: self.reading(self.one(*rolls))),
            cards and (lambda: f"{self.one(*cards)}.{self.one('rank', 'power')}"),
        )

    def number(self, here):
        if here.room < 0 or self.now_and_then():
            rolls = here.may_roll and self.now_and_then()
            return self.dice(here) if rolls else self.plain(here)
        inner = here.deeper
        part = lambda: self.number(inner)  # noqa: E731
        rolls, scripted = here.may_roll, here.may_roll and here.in_script
        return self.one(
            lambda: f"{part()} {self.one('+', '-')} {part()}",
            lambda: self.one(f"-({part()})", f"2 * ({part()})", f"abs({part()})"),
            lambda: f"{self.one('floor', 'ceil', 'round')}(({part()}) / 2)",
            rolls and (lambda: f"max(({part()}) / 3, -9)"),
            lambda: f"{self.one('min', 'max')}({part()}, {part()})",
            lambda: f"if({self.condition(inner)}, {part()}, {part()})",
            lambda: self.total(inner),
            rolls and (lambda: f"{self.dice(here)} + {self.plain(here)}"),
            scripted
            and (lambda: f"{self.person(here)}.damage{self.one(' ', '.natural', '.dice')}".strip()),
            here.in_script and (lambda: f"[3, {part()}, 9][1 + ({self.condition(inner)})]"),
            scripted and here.actions and (lambda: self.own_call(inner)),
        )

    def total(self, here):
        how = self.one("count", "sum", "max", "min")
        kind = self.one("person", "number", "card")
        ranked = how != "count" and (kind != "number" or None)
        return f"{how}({self.selection(here, kind, ranked)})"

    def condition(self, here):
        """It is 1 or 0."""
        inner, nests = here.deeper, here.room > 0
        who, cards = lambda: self.person(inner), here.named("card")
        compared = lambda: self.one("<", "<=", ">", ">=", "==", "!=")  # noqa: E731
        scripted = here.in_script and here.may_roll
        return self.one(
            lambda: f"{self.number(inner)} {compared()} {self.random.randint(0, 3)}",
            lambda: f"{self.number(inner)} {compared()} {self.plain(inner)}",
            lambda: self.one(
                f"{who()}.side == 'party'", f"{who()}.kind != 'goblin'", f"{who()} == {who()}"
            ),
            cards and cards[-1] + self.one(".name == 'Bolt'", ".suit != 'hearts'"),
            nests and (lambda: f"any({self.selection(inner, 'person', False)})"),
            nests and (lambda: f"not ({self.condition(inner)})"),
            nests
            and (
                lambda: (
                    f"({self.condition(inner)}) {self.one('and', 'or')} ({self.condition(inner)})"
                )
            ),
            scripted and (lambda: self.one("chance(odds = 1 / 3)", "test(that = 1d2 == 1)")),
        )

    def person(self, here):
        """Someone who is surely there."""
        near = [*here.roles, *here.named("person")]
        return self.one(*near, *near[-1:] * 2, "characters.ana", not near and "characters.goblin_1")

    def picked(self, here, kind):
        how = self.one("first", "random", "choose")
        return f"{how}({self.selection(here, kind, False if how == 'random' else None)})"

    def selection(self, here, kind, ranked=None):
        """With `ranked` None, it may have a `by` or not."""
        name = self.fresh(kind[0] * 2)
        inner = here.deeper.knowing("given" if kind == "number" else kind, name)
        inner = inner.calm if self.solvable else inner
        condition = f" if {self.condition(inner)}" if self.now_and_then(2) else ""
        is_ranked = self.now_and_then(2) if ranked is None else ranked
        luck = " + 1d4" if inner.may_roll and self.now_and_then() else ""
        score = f" by {self.plain(inner)}{luck}" if is_ranked else ""
        return f"{name} in {self.list_of(here, kind)}{condition}{score}"

    def list_of(self, here, kind):
        who = self.person(here)
        if kind == "card":
            return self.one(*here.named("cards"), f"{who}.hand")
        if kind == "number":
            thrown = here.may_roll and here.in_script and "2d3"
            known = here.named("numbers", "roll", "pool")
            return self.one(*known, f"1..{who}.might", "[2, 1, 2]", thrown)
        crowd = self.one(
            *["everyone", "sides.party", "sides.foes", "characters.goblin"],
            *[f"{who}.allies", f"{who}.enemies"],
        )
        return self.one(
            *here.named("people"), crowd, crowd, f"{crowd}.all", f"[{who}, characters.bo]"
        )
