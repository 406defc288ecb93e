"""How long conditions last, against a model that shares no code or method with the engine."""

from itertools import count

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from support.campaigns import scenario
from support.engines import exact_odds

PEOPLE = ("ana", "bo")
COUNTS = {f"{when}_{of}": (when, of) for when in ("before", "after") for of in ("holder", "source")}

people = st.sampled_from(PEOPLE)
deeds = st.recursive(
    st.tuples(st.just("gain"), people, people, st.integers(1, 3))
    | st.tuples(st.sampled_from(["turn", "turn", "turn", "fall"]), people, st.just([])),
    lambda inner: st.tuples(st.just("turn"), people, st.lists(inner, max_size=3)),
    max_leaves=6,
)


def modelled(plan):
    """Each gaining is a promise of its own, which falls due at the end of so many later turns."""
    promises, clock, seen = [], count(), []

    def tick(when, who, began):
        for one in promises:
            at, of = COUNTS[one["key"]]
            one["turns"] -= at == when and one[of] == who and one["since"] < began

    def play(deed):
        match deed:
            case "gain", holder, source, turns:
                given = {"holder": holder, "source": source, "turns": turns, "since": next(clock)}
                promises.extend({"key": key, **given} for key in COUNTS)
            case "fall", who, _:
                for one in promises:
                    one["turns"] *= not (COUNTS[one["key"]][1] == "source" and one["source"] == who)
            case "turn", who, within:
                began = next(clock)
                tick("before", who, began)
                for inner in within:
                    play(inner)
                tick("after", who, began)
        held = {(one["holder"], one["key"]) for one in promises if one["turns"] > 0}
        seen.append([(who, key) in held for who in PEOPLE for key in COUNTS])

    for deed in plan:
        play(deed)
    return [flag for flags in seen for flag in flags]


def played(plan):
    bodies = []

    def script(plan):
        lines = []
        for what, who, *rest in plan:
            if what == "gain":
                given = f"source = characters.{rest[0]}, lasts = {rest[1]}"
                gain = f"characters.{who}.gain_condition(condition = key, {given})"
                lines.append(f"for key in {list(COUNTS)}: {gain}")
            elif what == "fall":
                lines += [f"characters.{who}.put_out()", f"characters.{who}.recover()"]
            else:
                bodies.append(script(rest[0]) or ["pass"])
                lines.append(f"characters.{who}.turn(which = {len(bodies)})")
            lines.append("look()")
        return lines

    schedule = "\n".join(script(plan))
    arms = ("\n    ".join([f"if args.which == {at}:", *body]) for at, body in enumerate(bodies, 1))
    flags = (f"characters.{who}.{key}" for who in PEOPLE for key in COUNTS)
    look = "\n".join(f"counters.out = folded(so_far = counters.out, flag = {one})" for one in flags)
    tables = {
        "schedule": schedule,
        "characters": {who: {} for who in PEOPLE},
        "actions.turn": {"takes": {"which": 0}, "do": "\n".join(arms) or "pass"},
        "actions.look.do": look,
        "actions.folded": {"takes": {"so_far": 0, "flag": 0}, "do": FOLD},
        "conditions": {key: {"counts": {at: "turn", "of": of}} for key, (at, of) in COUNTS.items()},
    }
    return exact_odds(scenario("days = 1\n[counters.out]", tables))


PRIME = 1_000_003
FOLD = f"let n = args.so_far * 2 + args.flag\nreturn n - n / {PRIME} * {PRIME}"


def test_durations_are_the_models(size):
    @settings(max_examples=size(2, 300), phases=[Phase.generate])
    @given(st.lists(deeds, min_size=4, max_size=8))
    def check(plan):
        plan = [("turn", "ana", [("gain", "bo", "ana", 1)]), *plan]
        flags = "".join(str(int(flag)) for flag in modelled(plan))
        assert played(plan) == {int(flags, 2) % PRIME: 1}

    check()
