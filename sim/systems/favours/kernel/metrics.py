"""What expressions and metrics can read of the favour economy, beyond the records' own fields."""

from forklore.sim.kernel.blocks.characters import DEAD, arrivals, status
from forklore.sim.kernel.days import look_at
from forklore.sim.kernel.kit import Who
from forklore.sim.systems.favours.kernel import values
from forklore.sim.systems.favours.kernel.settings import sheets
from forklore.sim.systems.favours.kernel.state import accounts, everyone, policy, totals


def _holds(actor: Who) -> int:
    return len(accounts[actor].holds)


def _owes(actor: Who) -> int:
    return len(accounts[actor].owes)


def _open() -> int:
    return totals.issued - totals.repaid - totals.defaulted - totals.voided - totals.returned


def _value() -> int:
    return sum(values.assets(one) for one in everyone(DEAD))


def _followers(followed: str) -> list[Who]:
    found: list[Who] = []
    look_at(arrivals[0])
    for at in range(arrivals[0]):
        if policy(one := arrivals[at + 1]) == followed and sheets[one].is_measured:
            found.append(one)
    return found


def _total_among(followed: str, name: str) -> int:
    if name == "worth":
        return sum(values.worth(one) for one in _followers(followed))
    if name == "helped":
        return sum(accounts[one].helped for one in _followers(followed))
    return sum(status[one] != DEAD for one in _followers(followed))


def _count_among(followed: str, name: str) -> int:
    return len(_followers(followed))
