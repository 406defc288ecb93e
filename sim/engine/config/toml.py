"""TOML, with exact decimals, a limit on nesting, and advice for people who have never met it."""

import re
import tomllib
from decimal import Decimal
from typing import Any

from forklore.sim.engine.config.paths import TOO_DEEP, too_deep

# tomllib takes minutes over a very long dotted key. No text has this many words with only dots between.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){200}""")

_FENCE = r"^\s*(```|~~~)"
_ADVICE = {
    _FENCE: "that line is a Markdown fence, and no part of the scenario: delete it",
    "[“”‘’]": 'use straight quotes ("), not curly ones',
    r"[^\S \t]": "that line has a no-break space, so type its spaces again",
    r"=\s*\d+,\d+\s*(#|$)": "write decimals with a point: 0.8",
    r"(?i)=\s*(true|false)\s*(#|$)": "write true and false in lower case",
    r"^\s*[\w.-]+\s*=\s*(\d*[^\W\d]|\()": "text and dice expressions go in quotes",
}


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(TOO_DEEP)


def parse_toml(text: str) -> dict[str, Any]:
    """Whatever is wrong raises a `ValueError` that names it."""
    if _ENDLESS_KEY.search(text):
        raise TooDeep
    try:
        data = tomllib.loads(text, parse_float=Decimal)
    except RecursionError:
        raise TooDeep from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{error}{_advice(text, str(error))}") from None
    except (ValueError, ArithmeticError):
        raise ValueError("one of its numbers is far too large") from None
    if too_deep(data):
        raise TooDeep
    return data


def _advice(text: str, error: str) -> str:
    """What was most likely done on the line that failed."""
    found = re.search(r"\(at line (\d+), column \d+\)$", error)
    line = text.split("\n")[int(found[1]) - 1] if found else ""
    advice = next((advice for slip, advice in _ADVICE.items() if re.search(slip, line)), None)
    if not re.match(_FENCE, line) and re.search(f"(?m){_FENCE}", text):
        advice = "the file has a Markdown fence: keep only what lies between the two"
    return f"; {advice}" if advice else ""
