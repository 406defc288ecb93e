"""Plain data as JSON text, and back."""

from typing import Any

from msgspec import json


class TooDeep(ValueError):
    pass


def to_json(data: object, indent: int = -1) -> str:
    """On one line and with no spaces, unless there is an `indent`."""
    text = json.encode(data)
    return (text if indent < 0 else json.format(text, indent=indent)).decode()


def from_json(text: str) -> Any:
    """Whatever is wrong raises a `ValueError`."""
    try:
        return json.decode(text)
    except RecursionError:
        raise TooDeep("it nests too deeply") from None
