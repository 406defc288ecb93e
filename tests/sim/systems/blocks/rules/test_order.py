"""The order of rules, against a model that shares no code with either engine."""

from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario
from forklore.sim.systems import BUILT_IN
from support.engines import assert_compiles_alike
from support.rules import Table, only

# The recruit comes last, though the first of their kind comes first.
ROSTER = {"imp_1": "imp", "ana": "ana", "bo": "bo", "imp_2": "imp"}

RULES = st.lists(
    st.fixed_dictionaries(
        {
            "trigger": st.sampled_from(["before", "instead", "after", "after"]),
            "kind": st.sampled_from([None, "imp", "ana", "bo"]),
            "role": st.sampled_from(["actor", "target", "anyone"]),
            "priority": st.integers(-1, 1),
            "holds": st.sampled_from([True, True, False]),
            "does": st.sampled_from(["", "", "", "again", "answer", "fell"]),
        }
    ),
    min_size=2,
    max_size=6,
).filter(lambda rules: sum(one["does"] in ("again", "answer") for one in rules) <= 2)
GAMES = st.tuples(
    RULES, st.sampled_from(["imp_1", "ana", "bo"]), st.sampled_from(["imp_1", "ana", "bo"])
)


class Model:
    def __init__(self, rules):
        self.rules, self.said, self.down = list(enumerate(rules)), [], set()

    def poke(self, actor, target, playing=(), replaced=None):
        def can_act():
            return actor not in self.down or (playing and playing[-1][1] == actor)

        if not can_act():
            return
        if replaced == (actor, target):
            self.said.append(f"poke {actor}")
            return
        list(self.play("before", actor, target, playing))
        if not can_act():
            return
        if not next(self.play("instead", actor, target, playing), False):
            self.said.append(f"poke {actor}")
        list(self.play("after", actor, target, playing))

    def play(self, trigger, actor, target, playing):
        turns = [
            (number, rule, owner)
            for priority in (1, 0, -1)
            for owner in (None, *ROSTER)
            for number, rule in self.rules
            if (rule["trigger"], rule["priority"], rule["kind"])
            == (trigger, priority, ROSTER.get(owner))
        ]
        for number, rule, owner in turns:
            meant = {
                "actor": owner == actor,
                "target": owner == target,
                "anyone": owner not in self.down,
            }
            if (
                (owner and not meant[rule["role"]])
                or (number, owner) in playing
                or not rule["holds"]
            ):
                continue
            self.said.append(f"{number} {owner or actor}")
            within = (*playing, (number, owner)), (actor, target) if trigger == "instead" else None
            if rule["does"] == "again":
                self.poke(actor, target, *within)
            elif rule["does"] == "answer":
                self.poke(owner or target, actor, *within)
            elif rule["does"] == "fell":
                self.down.add(target)
            yield True


def rulebook(rules, actor, target):
    def told(number, word, who):
        mixed = f"counters.out / 2 * 3 - counters.out / 7 * 9 + {number} + 10 * {who}.level"
        return f'say "{word} {{{who}}}"\ncounters.out = {mixed}\n'

    characters = {"imp": {"count": 1}, "ana": {"level": 2}, "bo": {"level": 3}}
    data = {
        "days": 1,
        "characters": characters,
        "counters": {"out": {"max": 10**9, "min": -(10**9)}},
        "actions": {"poke": {"do": told(9, "poke", "actor")}},
        "schedule": 'recruit(kind = "imp")\nfor x in everyone: x.level_up(by = 1d4)\n'
        f"characters.{actor}.poke(target = characters.{target})",
    }
    for number, rule in enumerate(rules):
        does = {
            "again": "actor.poke()",
            "answer": f"{'owner' if rule['kind'] else 'target'}.poke(target = actor)",
            "fell": "target.put_out()",
        }
        table = {
            rule["trigger"]: "poke",
            "priority": rule["priority"],
            "when": int(rule["holds"]),
            "do": told(number, number, "owner" if rule["kind"] else "actor")
            + does.get(rule["does"], ""),
        }
        table |= {"role": rule["role"]} if rule["kind"] else {}
        characters.get(rule["kind"], data).setdefault("rules", {})[f"r{number}"] = table
    return Rulebook(data, BUILT_IN)


def test_the_interpreter_plays_them_in_the_models_order(size):
    @settings(max_examples=size(25, 1500))
    @given(GAMES)
    def check(game):
        model = Model(game[0])
        model.poke(*game[1:])
        said = [one.text for one in only(Table(rulebook(*game)).play_days(), NoteMade)]
        assert [text.lower().replace("imp ", "imp_") for text in said] == model.said

    check()


def test_so_does_the_compiled_engine(size):
    @settings(max_examples=size(3, 150))
    @given(GAMES)
    def check(game):
        assert_compiles_alike(StartingPoint.of(Scenario("order", rulebook(*game))), 2)

    check()
