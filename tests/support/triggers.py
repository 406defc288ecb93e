"""A small game to hang rules on."""

BASE = """
days = 1
schedule = '''{script}'''
[characters.ana]
[characters.bo]
side = "foes"
[characters.rat]
side = "foes"
count = 2
[counters.out]
[counters.other]
[counters.hp]
per = "character"
start = 10
min = 0
on_min = "actor.put_out()"
[actions.hurt]
takes = {{ amount = 1 }}
requires = "args.amount >= 0"
do = "target.hp -= args.amount"
[actions.swing]
do = "if 1d4 < 4: fail"
[actions.count]
do = "return 1d2"
{rules}
"""
HURT = "characters.ana.hurt(target = characters.bo, amount = 4)"
CHOICE = "choose how:\n    option hard: counters.out = 2\n    option soft: counters.out = 1"
LOST = "\ncounters.out = 10 - characters.bo.hp"


def toml(script, rules):
    return BASE.format(script=script, rules=rules)


def rule(name, do, owner="", **keys):
    lines = [
        f"{key} = {str(one).lower() if type(one) is not str else repr(one)}"
        for key, one in keys.items()
    ]
    return "\n".join(
        [f"[{owner and f'characters.{owner}.'}rules.{name}]", f"do = '''{do}'''", *lines, ""]
    )


def digit(number):
    return f"counters.out = counters.out * 10 + {number}"


def condition(name, /, *rules, **keys):
    """Each key's value is written as TOML, and each rule is one that `rule` gave."""
    own = (one.replace("[rules.", f"[conditions.{name}.rules.") for one in rules)
    return "\n".join(
        [f"[conditions.{name}]", *(f"{key} = {one}" for key, one in keys.items()), *own, ""]
    )
