"""The ledger: the open IOUs, everyone's account, and the running totals."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from attrs import evolve, frozen

from forklore.sim.engine.kit import FrozenMap, System, View
from forklore.sim.systems.characters import characters
from forklore.sim.systems.favours.settings import Favours, Policy, Sheet

PAR = 100
"""The reliability and the reputation, in per cent, of someone about whom nothing is known."""


class Iou(NamedTuple):
    """`signers` holds the level at issue of each who still owes it.

    `since` is the day when it last changed hands or was called in, and `cost` is what its holder
    bought it for.
    """

    number: int
    signers: FrozenMap[str, int]
    joint: bool
    reason: str
    face: int
    issued_on: int
    holder: str
    since: int
    cost: int = 0


class Account(NamedTuple):
    """`goods` and `tokens` count from the starting amounts, so a newcomer needs no event.

    `holds` and `owes` index the open IOUs, so that nobody's business reads the whole ledger.
    """

    goods: int = 0
    tokens: int = 0
    reliability: int = PAR
    reputation: int = PAR
    helped: int = 0
    holds: tuple[int, ...] = ()
    owes: tuple[int, ...] = ()


_BLANK = Account()


@frozen
class Totals:
    granted: int = 0
    refused: int = 0
    issued: int = 0
    traded: int = 0
    called: int = 0
    repaid: int = 0
    defaulted: int = 0
    voided: int = 0
    returned: int = 0


class Ledger(NamedTuple):
    """`policies` are those that were drawn by lot."""

    ious: FrozenMap[str, Iou] = FrozenMap()
    accounts: FrozenMap[str, Account] = FrozenMap()
    totals: Totals = Totals()
    policies: FrozenMap[str, Policy] = FrozenMap()

    def account(self, actor: str) -> Account:
        return self.accounts.get(actor, _BLANK)

    def with_accounts(self, changed: Mapping[str, Account]) -> "Ledger":
        """Accounts are sorted, and blank ones left out, so that equal ledgers compare equal."""
        accounts = {**self.accounts, **changed}
        if len(accounts) > len(self.accounts):
            accounts = dict(sorted(accounts.items()))
        for actor, one in changed.items():
            if one == _BLANK:
                del accounts[actor]
        return Ledger(self.ious, FrozenMap(accounts), self.totals, self.policies)

    def setting(self, actor: str, **fields: Any) -> "Ledger":
        return self.with_accounts({actor: self.account(actor)._replace(**fields)})

    def adding(self, actor: str, **amounts: int) -> "Ledger":
        one = self.account(actor)
        return self.setting(actor, **{key: getattr(one, key) + by for key, by in amounts.items()})

    def paying(self, payer: str, payee: str, goods: int) -> "Ledger":
        return self.adding(payer, goods=-goods).adding(payee, goods=goods) if goods else self

    def counting(self, total: str) -> "Ledger":
        more = {total: getattr(self.totals, total) + 1}
        return Ledger(self.ious, self.accounts, evolve(self.totals, **more), self.policies)


favours = System("favours", "Help, IOUs and the market in them", settings=Favours, state=Ledger)
sheet = favours.sheet(Sheet)


def account(view: View, actor: str) -> Account:
    return favours.state(view).account(actor)


def find(view: View, number: int) -> Iou | None:
    """The IOU of this number, if it is open."""
    return favours.state(view).ious.get(str(number))


def held_by(view: View, actor: str) -> list[Iou]:
    """The IOUs in someone's hand, oldest first."""
    ledger = favours.state(view)
    return [ledger.ious[str(number)] for number in ledger.account(actor).holds]


def owed_by(view: View, actor: str) -> list[Iou]:
    """The open IOUs that someone has signed, oldest first."""
    ledger = favours.state(view)
    return [ledger.ious[str(number)] for number in ledger.account(actor).owes]


def goods(view: View, actor: str) -> int:
    own = sheet(view, actor).favour_goods
    return (favours.settings(view).goods if own is None else own) + account(view, actor).goods


def tokens(view: View, actor: str) -> int:
    own = sheet(view, actor).favour_tokens
    start = favours.settings(view).purse.tokens if own is None else own
    return start + account(view, actor).tokens


def policy(view: View, actor: str) -> Policy:
    usual = sheet(view, actor).favour_policy or favours.settings(view).policy
    return favours.state(view).policies.get(actor, "honest") if usual == "mixed" else usual


def in_market(view: View, actor: str) -> bool:
    groups = favours.settings(view).market.open_to
    one = characters.state(view)[actor]
    return not groups or actor in groups or one.side in groups or one.kind in groups
