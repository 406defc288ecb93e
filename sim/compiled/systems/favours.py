"""What the favours' kernel is given."""

from functools import cache, partial

from forklore.sim.compiled.kernels.glue import Kernel
from forklore.sim.compiled.kernels.records import Copy, Extended
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.engine.core.world import Rules, World
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.favours.policies import PREFERRED
from forklore.sim.systems.favours.settings import POLICIES
from forklore.sim.systems.favours.state import Totals, favours, sheet

_FIELDS = ("goods", "tokens", "helped", "reliability", "reputation")
_TRAITS = {
    "worth": "worth",
    "assets": "assets",
    "debts": "debts",
    "holds": "_holds",
    "owes": "_owes",
}


def register(program: Program) -> None:
    rules, rule = program.rules, favours.settings(program.rules)
    kinds = dict(zip(program.slots, program.kinds, strict=True))
    kernel = Kernel(
        program,
        favours,
        "forklore.sim.systems.favours.kernel",
        {
            "rule": rule,
            "sheets": {actor: _sheet(rules, actor, kind) for actor, kind in kinds.items()},
            "preferred": PREFERRED,
            "all_policies": POLICIES,
            "strategy_picks_ious": "favour.iou" in rules.strategy.scores,
            "income_is_flat": not rule.income.names,
            "open_ways": dict.fromkeys(rule.ways),  # last, so that its length moves nothing
        },
        partial(_state, kinds),
    )
    for name in _FIELDS:
        kernel.field(f"favour_{name}", "accounts", name)
    for name, function in _TRAITS.items():
        kernel.trait(f"favour_{name}", function)
    for name in Totals.__struct_fields__:
        kernel.field(f"favours.{name}", "totals", name)
    kernel.gauge("favours.open", "_open")
    kernel.gauge("favours.value", "_value")
    for policy in POLICIES:
        for name in ("worth", "helped", "alive"):
            kernel.rate(f"favours.{policy}.{name}", "_total_among", "_count_among", policy, name)


def _sheet(rules: Rules, actor: str, kind: str) -> Extended:
    rule, groups = favours.settings(rules), {actor, kind, characters.settings(rules)[kind].side}
    deals = not rule.market.open_to or not groups.isdisjoint(rule.market.open_to)
    is_measured = deals and (not rule.measured or rule.measured in groups)
    return Extended(sheet.all(rules)[kind], key=actor, deals=deals, is_measured=is_measured)


def _state(kinds: dict[str, str], world: World) -> dict[str, object]:
    rule, ledger, roster = favours.settings(world), favours.state(world), characters.state(world)
    ious = {
        number: Extended(iou, levels=iou.signers.values()) for number, iou in ledger.ious.items()
    }

    def account(actor: str, kind: str) -> Extended:
        one, own = ledger.account(actor), sheet.all(world.rules)[kind]
        policy = own.favour_policy or rule.policy
        goods = rule.goods if own.favour_goods is None else own.favour_goods
        tokens = rule.purse.tokens if own.favour_tokens is None else own.favour_tokens
        return Extended(
            one,
            goods=goods + ledger.goods.get(actor, 0),
            tokens=tokens + one.tokens,
            holds=[ious[number] for number in sorted(one.holds)],
            owes=[ious[number] for number in sorted(one.owes)],
            policy=ledger.policies.get(actor, "honest") if policy == "mixed" else policy,
            has_drawn=actor in ledger.policies,
            place=roster[actor].places[0] if actor in roster else 0,
        )

    # Most of the slots for recruits are empty.
    known = {*roster, *ledger.accounts, *ledger.goods, *ledger.policies}
    blank = cache(lambda kind: Copy(account("", kind)))
    accounts = {
        one: account(one, kind) if one in known else blank(kind) for one, kind in kinds.items()
    }
    return {
        "ious": [ious[number] for number in sorted(ious)],
        "accounts": accounts,
        "totals": Extended(ledger.totals, talked_of=len(ledger.talked_of)),
    }
