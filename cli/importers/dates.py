"""Parsing real-world dates, with dateutil."""

import re
from datetime import datetime
from functools import lru_cache

from dateutil import parser

NUMERIC = re.compile(r"(?<![\d./-])(\d\d?)[-/.] ?(\d\d?)[-/.] ?(?:\d{4}|\d\d)(?!\d)")
"""A date with its year last, which does not say which of the others is the month."""


@lru_cache(maxsize=1024)
def parse_time(text: str, day_first: bool = False) -> datetime | None:
    """None if it has no year or no such month. dateutil alone would swap the day and the month."""
    numeric = NUMERIC.search(text)
    try:
        time = parser.parse(
            text[:60], default=datetime.min, dayfirst=day_first and bool(numeric), ignoretz=True
        )
    except (ValueError, OverflowError):
        return None
    is_swapped = numeric and time.month != int(numeric[1 + day_first])
    return None if is_swapped or time.year == datetime.min.year else time
