"""Templates. Everything put into one is escaped, so that users' text stays text."""

from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from forklore.cli import grids, output, swings, verdicts

FOLDER = Path(__file__).parent


def url(path: str, /, **query: object) -> str:
    given = {key: value for key, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


_TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "cell": output.cell_text,
    "interval": output.interval,
    "thousands": "{:,}".format,
}
_TEMPLATES.globals |= {
    "url": url,
    "grids": grids,
    "swings": swings,
    "verdicts": verdicts,
    "style": Markup((FOLDER / "static/style.css").read_text(encoding="utf-8")),
}


def render(template: str, /, **content: object) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(content)
