"""The workbench's templates. Everything put into one is escaped, so users' text stays text."""

from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from forklore.cli.terminal import output

FOLDER = Path(__file__).parent


def figure(value: float, is_chance: bool = False) -> str:
    """A chance is a percentage, which never rounds to a certainty."""
    if not is_chance:
        return output.number(value).replace("-", "−")
    if 0 < value < 0.0005 or 0.9995 <= value < 1:
        return "<0.1%" if value < 0.5 else ">99.9%"
    return f"{value:.1%}".replace(".0%", "%").replace("-", "−")


def change(value: float, is_chance: bool = False) -> str:
    """That of a chance is in points."""
    size = f"{abs(value) * 100:.1f}" if is_chance else output.number(abs(value), 3)
    return f"{'+' if value > 0 else '−' if value < 0 else ''}{size}"


def explorer_of(campaign: str) -> str:
    return f"/campaigns/{quote(campaign, safe='')}/"


_TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "figure": figure,
    "change": change,
    "explorer": explorer_of,
    "thousands": "{:,}".format,
}


def render(template: str, /, **content: object) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(content)
