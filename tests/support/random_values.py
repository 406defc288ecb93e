"""Random games that mix every kind of value, in each character's own actions."""

TYPES = ("fire", "cold", "poison")
STATS = ("might", "guard", "blow")
REROLL = "if 1:\n  let r = args.damage\n  reroll d in r if d < 2\n  counters.out += r + r.dice"
TAKES = {
    "n": 1,
    "damage": {"kind": "dice", "default": "1d2"},
    "type": {"kind": "text", "default": "fire"},
    "foe": {"kind": "character", "default": ""},
}


def game(random, solvable=False):
    """A scenario's tables. One that is `solvable` rolls few dice."""
    return _Maker(random, solvable).game()


class _Maker:
    def __init__(self, random, solvable):
        self._random, self._solvable = random, solvable
        self._has_groups = random.random() < 0.5  # whose rerolls are left to the interpreter

    def game(self):
        turns = "for x in everyone.all: x.turn()"
        return {
            "days": 1 if self._solvable else 2,
            "schedule": "characters.ana.turn()" if self._solvable else turns,
            "characters": {"ana": self._character(), "orc": self._character() | {"count": 2}},
            "counters": {
                "out": {},
                "slots": {
                    "per": "character",
                    "size": 3,
                    "start": "actor.level + index",
                    "min": 0,
                    "max": "actor.guard + index",
                    "on_min": "counters.out += index",
                },
            },
            "actions": {"hit": self._action(calls=False)},
        }

    def _one_of(self, *ways):
        way = self._random.choice(ways)
        return way() if callable(way) else way

    def _character(self):
        stats = {
            "might": self._one_of(1, 2, "actor.level + 1"),
            "guard": self._one_of(3, "2 * actor.might", 'actor.might + actor.resists.has("cold")'),
            "blow": self._one_of(2, "actor.might", "1d2 + actor.guard", "(actor.level)d2kh"),
            "resists": self._random.sample(TYPES, self._random.randrange(3)),
        }
        calls = "\n".join(self._call() for _ in range(1 if self._solvable else 3))
        own = {"turn": {"do": calls, "while_down": self._one_of(True, False)}}
        if self._one_of(True, False):
            own["hit"] = self._action(calls=True)
        return {"level": self._one_of(1, 2), "stats": stats, "actions": own}

    def _action(self, calls):
        lines = [self._statement() for _ in range(2 if self._solvable else 4)]
        relay = "if args.n < 3: hit(n = 3, damage = args.damage + 1, foe = args.foe)"
        lines += [relay] * (calls and not self._solvable)
        lines.append(f"counters.out += {self._reading()}")
        return {"takes": TAKES, "do": "\n".join(lines)}

    def _call(self):
        given = [
            f"damage = {self._dice(held=False)}",
            f"type = {self._text(TYPES)}",
            "foe = first(x in everyone if x != actor)",
        ]
        return f"hit({', '.join(self._random.sample(given, self._random.randrange(4)))})"

    def _text(self, among):
        one, other = self._random.sample(among, 2)
        return self._one_of(f'"{one}"', f'if(1d2 > 1, "{one}", "{other}")')

    def _dice(self, held=True, depth=0):
        small = ["1d2", "3", "actor.blow", "actor.might", *["args.damage"] * held]
        if depth == (1 if self._solvable else 2):
            large = ["3d4kh2", "2d6ro1", "1d4!", "2dF", "(actor.might)d3"]
            large += ["{1d4, 1d6}kl"] * self._has_groups
            return self._one_of(*small, *large * (not self._solvable))
        one, other = (self._dice(held, depth + 1) for _ in range(2))
        return self._one_of(
            one,
            f"{one} + {other}",
            f"{one} - ({other})",
            f"({one}) + actor.level",
            f"2 * ({one}) / 3" if "/" not in one else one,
            f"max({one}, {other})",
            f"if(actor.level > 1, {one}, {other})",
            lambda: f"actor.stat({self._text(STATS)})",
        )

    def _reading(self):
        return self._one_of(
            "args.damage",
            "args.damage.dice",
            "args.damage.natural",
            "args.damage.count(2)",
            "max(d in args.damage)",
        )

    def _number(self):
        return self._one_of(
            self._reading,
            "actor.resists.has(args.type)",
            "count(t in actor.resists if t != args.type)",
            "if(args.foe, args.foe.guard, args.n)",
            "actor.slots[1d3]",
            "sum(n in actor.slots)",
            lambda: f"actor.stat({self._text(STATS)})",
        )

    def _statement(self):
        return self._one_of(
            lambda: f"args.damage {self._one_of('=', '+=', '-=')} {self._dice(depth=1)}",
            lambda: f"args.type = {self._text(TYPES)}",
            lambda: f"actor.slots[1d3] {self._one_of('=', '+=', '-=')} {self._number()}",
            lambda: f"counters.out += {self._number()}",
            lambda: f"repeat {2 - self._solvable}: counters.out += {self._number()}",
            *[REROLL] * (not self._has_groups),
            "if 1d2 > 1: actor.level_up()",
            "if args.foe and args.foe.standing and 1d2 > 1: args.foe.put_out()",
        )
