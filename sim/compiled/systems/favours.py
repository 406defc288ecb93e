"""What the favours' kernel is given."""

from functools import partial

from forklore.sim.compiled.kernels.glue import Kernel
from forklore.sim.compiled.kernels.records import Extended, Unchanging
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.engine.core.world import World
from forklore.sim.systems.blocks.characters.state import characters, for_kind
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
    sheets = {actor: _sheet(program, actor) for actor in program.slots}
    kernel = Kernel(
        program,
        favours,
        "forklore.sim.systems.favours.kernel",
        {
            "rule": rule,
            "sheets": sheets,
            "preferred": PREFERRED,
            "all_policies": POLICIES,
            "strategy_picks_ious": "favour.iou" in rules.strategy.scores,
            "income_is_flat": not rule.income.names,
            "open_ways": dict.fromkeys(rule.ways),  # last, so that its length moves nothing
        },
        partial(_state, sheets, {}),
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


def _sheet(program: Program, actor: str) -> Extended:
    rules, rule = program.rules, favours.settings(program.rules)
    table = characters.settings(rules)
    kind = for_kind({kind: kind for kind in table}, actor) or ""
    groups = {actor, kind, table[kind].side}
    deals = not rule.market.open_to or not groups.isdisjoint(rule.market.open_to)
    is_measured = deals and (not rule.measured or rule.measured in groups)
    return Extended(sheet.all(rules)[kind], key=actor, deals=deals, is_measured=is_measured)


def _state(
    sheets: dict[str, Extended], absent: dict[str, Extended], world: World
) -> dict[str, object]:
    """`absent` keeps the accounts of slots that are empty, as most of those for recruits are."""
    rule, ledger, roster = favours.settings(world), favours.state(world), characters.state(world)
    ious = {
        number: Extended(iou, levels=iou.signers.values()) for number, iou in ledger.ious.items()
    }
    accounts, known = {}, {*ledger.accounts, *ledger.goods, *ledger.policies}
    for actor, own in sheets.items():
        is_absent = not (actor in roster or actor in known)
        if is_absent and actor in absent:
            accounts[actor] = absent[actor]
            continue
        one, policy = ledger.account(actor), own.favour_policy or rule.policy
        goods = rule.goods if own.favour_goods is None else own.favour_goods
        tokens = rule.purse.tokens if own.favour_tokens is None else own.favour_tokens
        accounts[actor] = (Unchanging if is_absent else Extended)(
            one,
            goods=goods + ledger.goods.get(actor, 0),
            tokens=tokens + one.tokens,
            holds=[ious[number] for number in sorted(one.holds)],
            owes=[ious[number] for number in sorted(one.owes)],
            policy=ledger.policies.get(actor, "honest") if policy == "mixed" else policy,
            has_drawn=actor in ledger.policies,
            place=roster[actor].places[0] if actor in roster else 0,
        )
        if is_absent:
            absent[actor] = accounts[actor]
    return {
        "ious": [ious[number] for number in sorted(ious)],
        "accounts": accounts,
        "totals": Extended(ledger.totals, talked_of=len(ledger.talked_of)),
    }
