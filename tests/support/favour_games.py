"""A village that deals in favours in every way that there is, and settings to try it with.

Each number is drawn from a few that lie close to those it is compared with, so that ties are common.
"""

from typing import get_args

from hypothesis import strategies as st

from forklore.sim.engine.core.facts import NUMBER, PERSON, TEXT
from forklore.sim.systems.blocks.rules.subjects import fields_of
from forklore.sim.systems.favours import favours
from forklore.sim.systems.favours.settings import POLICIES, Way

PEOPLE = ("ana", "bo", "cy", "dee", "eli")
TRAITS = ("worth", "assets", "debts", "goods", "tokens", "helped", "holds", "owes")
TRAITS += ("reliability", "reputation")

VILLAGE = '''
days = 8
schedule = """
for x in everyone:
    x.deal(target = random(y in everyone.all))
    x.deal(target = random(y in everyone.all if y != x))
if 1d3 == 1:
    random(x in everyone.all).meet_fate()
for x in everyone:
    x.trade_favours()
"""

[favours]
[counters.trace]
[characters.ana]
side = "crew"
[characters.bo]
side = "crew"
[characters.cy]
side = "crew"
[characters.dee]
[characters.eli]
[characters.drifter]
count = 0

[actions.deal]
do = """
let deed = 1d25
let done = 0
if deed <= 6:
    done = ask_favour(benefit = 1d3, risk = 1d2)
elif deed <= 8:
    done = ask_favour(together = "crew", reason = "a lift")
elif deed == 9:
    done = ask_favour(pay = "ious")
elif deed == 10:
    done = ask_favour(pay = "favour-first", benefit = 5)
elif deed <= 12:
    issue_iou(face = 1d4 * 5, together = "players")
elif deed == 13:
    issue_iou(face = 8, together = random(y in everyone.all))
elif deed == 14:
    done = sell_iou(iou = 1d12)
elif deed == 15:
    done = sell_iou(price = 1d4 * 5)
elif deed == 16:
    done = call_in(errand = 1d2 == 1)
elif deed == 17:
    done = call_in(iou = 1d12)
elif deed == 18:
    done = repay_iou()
elif deed == 19:
    default_on_iou()
elif deed == 20:
    done = spread_rumour(direction = "down") + spread_rumour(direction = "up", believed = true)
elif deed == 21:
    gain_means(goods = 1d9 * 5 - 25, tokens = 1d5 - 4)
elif deed == 22:
    done = petty_favour() + search_purse()
elif deed == 23:
    done = sell_iou()
elif deed == 24:
    pass_iou(how = "won")
else:
    done = seek_protection()
note_down(number = done)
"""

[actions.meet-fate]
do = """
let fate = 1d8
if fate <= 3:
    level_up(by = fate)
elif fate == 4:
    put_out(days = 2)
elif fate == 5:
    retire()
elif fate == 6:
    recruit(kind = "drifter")
elif not seek_protection():
    kill()
"""

[actions.note-down]
about = "Keeps a checksum, so that the order of what happens counts too."
takes = { number = 0 }
do = """
let all = counters.trace * 31 + args.number
counters.trace = all - all / 1000003 * 1000003
"""
'''
VILLAGE += "[metrics]\n" + "".join(
    f'{who}_{trait} = "characters.{who}.favour_{trait}"\n' for who in PEOPLE for trait in TRAITS
)

SCRIPTS = {
    "favours.errands.play": "repeat 2: note_down(number = 1d6 + target.level)\n"
    "if 1d12 == 1: kill()\nreturn 1d3 > 1",
    "favours.protection.play": "repeat 2: gain_means(goods = -target.level)",
}
FORMULAS = {
    "favours.price": "usual / 2 + base * benefit * standing * reputation / risk"
    " + actor.level - 2 * target.level",
    "favours.market_value": "usual / 2 + face * growth * reliability + reputation + 9 * survival"
    " - age * issuer.level",
    "favours.due": "usual / 3 + claim * interest + face * growth + age - holder.level * issuer.level",
    "favours.survival": "(actor.level + 2 * actor.standing) / 5 - actor.favour_owes / 10",
    "favours.income": "actor.level * 3 - actor.favour_holds",
    "favours.purse.search": "2d10 + actor.favour_tokens - target.level",
}
STRATEGY = {
    "strategy": [
        *(
            {"choice": f"favour.{purpose}", "rules": [{"when": "day > 3 or actor.level > 1"}]}
            for purpose in ("repay", "call", "honour", "accept", "gossip", "relent", "protect")
        ),
        {"choice": "favour.policy", "rules": [{"take": "investor"}]},
        {"choice": "favour.pay", "who": "crew", "rules": [{"take": "barter"}, {}]},
        {
            "choice": "favour.buyer",
            "rules": [
                {"take": "dee"},
                {"take": "no one", "when": "day == 3"},
                {"when": "day > 5"},
            ],
        },
        {"choice": "favour.heir", "rules": [{"by": "target.favour_goods"}]},
        {"choice": "favour.iou", "rules": [{"take": "3"}, {"by": "number"}]},
    ]
}
_WORDS = (*get_args(Way), *POLICIES, "shunned", "unreliable", "doomed", "unpaid", "errand")
_WORDS += ("given", "paid", "sold", "won", "inherited", "up", "down")


def _noted(name, kind, number):
    field = f"event.{name}"
    if kind == PERSON:
        return f"{number} * ({field}.level + {field}.favour_tokens)"
    if kind == TEXT:
        return f"sum(n in 1..{len(_WORDS)} if {list(_WORDS)}[n] == {field})"
    assert kind == NUMBER
    return f"{number} * {field}"


RULES_ON_EVENTS = {
    f"rules.on_{number}": {
        "on": kind.event_type,
        "do": "note_down(number = "
        + " + ".join(
            [str(number)]
            + [
                _noted(name, one, at)
                for at, (name, one) in enumerate(fields_of(kind).items(), 1)
                if name != "reason"
            ]
        )
        + ")",
    }
    for number, kind in enumerate(favours.events)
}
_INNER = ("call-in", "repay-iou", "default-on-iou", "run-errand", "sell-iou", "issue-iou")
_INNER += ("pass-iou", "spread-rumour", "put-out")
RULES_ON_ACTIONS = {
    f"rules.{trigger}_{number}": {trigger: action, "when": when, "do": do}
    for number, action in enumerate((*_INNER, "ask-favour", "trade-favours", "seek-protection"))
    for trigger, when, do in (
        ("before", "1d8 == 1", "upset()"),
        ("instead", "1d8 == 1", "return 1d2 == 1"),
        ("after", "1d4 == 1", "note_down(number = result)\nresult = 1d2 - 1"),
    )
} | {
    "rules.haggle": {"before": "issue-iou", "do": "args.face += 3"},
    "rules.mix_up": {"before": "repay-iou", "when": "1d4 == 1", "do": "args.iou += 1"},
    "rules.fix": {"before": "sell-iou", "when": "1d4 == 1", "do": "args.price = 7"},
    "rules.insist": {
        "before": "ask-favour",
        "when": "1d4 == 1",
        "do": "args.pay = 'new-iou'\nargs.together = 'crew'",
    },
    "actions.upset.do": "let x = random(y in everyone.all)\nlet how = 1d6\n"
    "if how == 1: x.kill()\nelif how == 2: x.put_out(days = 1)\n"
    "else: x.pass_iou(target = random(y in everyone.all))",
}

_few = st.sampled_from
_odds = _few([0, "1/3", "0.5", "0.9", 1])
_policies = _few([None, *POLICIES])
_groups = _few([None, "crew", "players", "drifter", "ana"])
_SETTINGS = {
    "policy": _few([*POLICIES, "mixed", "mixed"]),
    "ways": st.lists(_few(get_args(Way)), min_size=1, max_size=8),
    "base": _few([1, 5, 10]),
    "standing": _few([1, "1.25", 2]),
    "interest": _few([0, 25, 100]),
    "goods": _few([0, 10, 20, 100]),
    "estate": _few(["inherited", "inherited", "void"]),
    "measured": _groups,
    "trust.kept_on_default": _few([0, 25, 50, 100]),
    "trust.restored": _few([0, 5, 50]),
    "trust.credit": _few([0, 50, 100]),
    "trust.shunned": _few([0, 25, 50]),
    "trust.survival": _odds,
    "errands.chance": _odds,
    "errands.success": _odds,
    "errands.days_out": _few([0, 1, 2]),
    "errands.failure_defaults": st.booleans(),
    "rumours.believed": _odds,
    "rumours.strength": _few([0, 20, 70]),
    "rumours.backlash": _few([0, 10, 60]),
    "rumours.fade": _few([0, 5, 30]),
    "rumours.lowest": _few([0, 50, 90]),
    "rumours.highest": _few([100, 150]),
    "groups.growth": _odds,
    "groups.size": _few([2, 3, 8]),
    "purse.tokens": _few([0, 1, 5]),
    "purse.value": _few([0, 2, 7]),
    "purse.difficulty": _few([5, 12]),
    "protection.stake": _few([1, 5, 10]),
    "protection.chance": _odds,
    "market.open_to": _few([[], [], ["crew"], ["players", "bo"], ["drifter", "crew"]]),
    "market.reach": _few([1, 2, 6]),
    "market.calls": _few([0, 1, 3]),
    "market.grace": _few([0, 1, 3]),
    "market.patience": _few([1, 2, 4]),
    "market.discount": _few([0, 20, 50]),
    "investors.collect_level": _few([1, 2, 5]),
    "investors.promise": _odds,
    "investors.premium": _few([0, 10, 100]),
    "investors.patience": _few([1, 3, 40]),
}
_SHEET = {
    "level": _few([0, 1, 2, 4]),
    "favour_policy": _policies,
    "favour_goods": _few([None, 0, 30]),
    "favour_tokens": _few([None, 0, 2]),
}
settings = st.fixed_dictionaries(
    {f"favours.{key}": values for key, values in _SETTINGS.items()}
    | {
        f"characters.{who}.{key}": values
        for who in (*PEOPLE, "drifter")
        for key, values in _SHEET.items()
    }
)
