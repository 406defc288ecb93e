"""The Jinja set-up of every page. All values are escaped, so that users' text stays text."""

from functools import partial
from pathlib import Path
from secrets import token_hex
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

from forklore.cli.summaries import grids, luck, recaps, turning_points, verdicts, words
from forklore.cli.terminal import output
from forklore.cli.web.shared import folds
from forklore.events.errors import cause_of

WEB = Path(__file__).parents[1]
_PARTS = ("shared", "explorer", "workbench", "reports")
_SHEETS = ("shared/static/style.css", "shared/static/story.css", "charts/static/charts.css")


def url(path: str, /, **query: object) -> str:
    """From the explorer's own root, wherever the server has put that."""
    given = {key: value for key, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def link(path: str, /, **query: object) -> str:
    """All of an explorer's pages lie side by side, so this holds under any prefix."""
    return f".{url(path, **query)}"


def explorer_of(campaign: str) -> str:
    return f"/campaigns/{quote(campaign, safe='')}/"


_TEMPLATES = Environment(
    loader=PrefixLoader({part: FileSystemLoader(WEB / part / "templates") for part in _PARTS}),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "capital": words.capital,
    "cause": cause_of,
    "cell": output.cell_text,
    "change": words.change,
    "explorer": explorer_of,
    "figure": words.figure,
    "interval": output.interval,
    "number": output.number,
    "sentence": words.sentence,
    "thousands": "{:,}".format,
}
_TEMPLATES.globals |= {
    "url": link,
    "token": partial(token_hex, 8),
    "static": f"/static/{token_hex(4)}",  # new at each start, so a browser may keep what is under it
    "without_empty_columns": output.without_empty_columns,
    "days_of": folds.days_of,
    "grids": grids,
    "luck_grids": luck,
    "recap_words": recaps,
    "swings": turning_points,
    "verdicts": verdicts,
    "style": Markup("".join((WEB / sheet).read_text(encoding="utf-8") for sheet in _SHEETS)),
}


def render(template: str, /, **content: object) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(content)
