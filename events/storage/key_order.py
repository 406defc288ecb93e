"""The order of an event's keys, which its hash and the rules depend on, and which JSON does not keep."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any


def order_of(data: Any) -> list[int]:
    """Each key's rank in the alphabet among its neighbours, an object's keys before those inside it."""
    order: list[int] = []
    if isinstance(data, dict):
        order += _ranks(tuple(data))
        data = data.values()
    for inner in data:
        if isinstance(inner, dict | list):
            order += order_of(inner)
    return order


def in_order(data: Any, order: Iterator[int]) -> Any:
    """The inverse of `order_of`. An order that is not this data's raises a `ValueError`."""
    if isinstance(data, list):
        return [in_order(inner, order) for inner in data]
    if not isinstance(data, dict):
        return data
    keys = sorted(data)
    ranks = [next(order, -1) for _ in keys]
    if sorted(ranks) != list(range(len(keys))):
        raise ValueError("its data has gained or lost a key")
    return {keys[rank]: in_order(data[keys[rank]], order) for rank in ranks}


@lru_cache(maxsize=256)
def _ranks(keys: tuple[str, ...]) -> tuple[int, ...]:
    ranks = {key: rank for rank, key in enumerate(sorted(keys))}
    return tuple(ranks[key] for key in keys)
