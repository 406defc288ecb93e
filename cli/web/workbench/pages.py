"""The front page, and the editor's."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from forklore import scenarios
from forklore.cli.web.shared.html import render
from forklore.cli.web.workbench.folder import Folder, version
from forklore.cli.web.workbench.forms.fight import NEW_FIGHT, is_fight
from forklore.cli.web.workbench.forms.game import Game
from forklore.cli.web.workbench.tasks.upload import LABELS
from forklore.events.errors import ForkloreError, suggest
from forklore.events.storage.store import MAIN
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.sources import locate, parse
from forklore.sim.campaign.stored.timeline import opened

_FIRST_SENTENCE = re.compile(r".*?[.?](?= |$)")
_PURPOSE = re.compile(r"^# Purpose: (.+)$", re.MULTILINE)
_USUAL_PURPOSE = "design a rule"


class Listed(NamedTuple):
    name: str
    title: str
    about: str = ""
    purpose: str = ""


def opening(place: str) -> tuple[Folder, str]:
    """The folder to serve and the page to open, for a folder, a scenario's file or a built-in."""
    if Path(place).is_dir():
        return Folder(Path(place)), "/"
    if (path := locate(place)) != Path(place):
        return Folder(Path()), f"/edit?{urlencode({'template': place})}"
    folder = Folder(path.parent)
    read_text(folder.scenario(path.name))  # to refuse an unreadable one before anything listens
    return folder, f"/edit?{urlencode({'file': path.name})}"


def home(folder: Folder, _: Mapping[str, str]) -> str:
    return render(
        "workbench/home",
        folder=folder.path,
        games=[_listed(path, _title_of_scenario) for path in folder.scenarios()],
        campaigns=[_listed(path, _title_of_campaign) for path in folder.campaigns()],
        templates=_templates(),
        labels=LABELS,
        new_fight=NEW_FIGHT.stem,
    )


def edit(folder: Folder, query: Mapping[str, str]) -> str:
    """A template is no file until it is saved. One that has gone may still have its typing."""
    if template := query.get("template"):
        known = {one.name: locate(one.name) for one in _templates()} | {NEW_FIGHT.stem: NEW_FIGHT}
        if template not in known:
            raise ForkloreError(f"there is no template '{template}'{suggest(template, known)}")
        name, text = folder.unused(template, ".toml"), read_text(known[template])
    else:
        name = query.get("file", "")
        text = read_text(path) if (path := folder.scenario(name)).exists() else ""
    start = {
        "folder": str(folder.path),
        "template": template,
        "name": name,
        "text": text,
        "version": version(text) if folder.scenario(name).exists() else "",
    }
    if template == NEW_FIGHT.stem:
        start["pinned"] = ""  # nobody chose the fight that it starts with
    return render("workbench/edit", start=start, first_tab=_first_tab(folder, name, text))


def _first_tab(folder: Folder, name: str, text: str) -> str:
    with suppress(ForkloreError):  # the text is where that is mended
        if is_fight(Game(folder, name, text)):
            return "Fight"
    purpose = _PURPOSE.search(text)
    return "Characters" if purpose and purpose[1] == "test a fight" else "Rules"


def _listed(path: Path, title_of: Callable[[Path], str]) -> Listed:
    try:
        return Listed(path.name, title_of(path) or path.stem)
    except ForkloreError as error:
        return Listed(path.name, path.stem, error.cause.replace(str(path), "It"))


def _title_of_scenario(path: Path) -> str:
    return str(parse(path).get("title", ""))


def _title_of_campaign(path: Path) -> str:
    with opened(path, MAIN) as timeline:
        return timeline.title


@cache
def _templates() -> list[Listed]:
    """The one that was written for beginners comes first."""
    titles = scenarios.built_ins()
    names = sorted(titles, key=lambda name: name != "starter")
    return [_template(name, titles[name]) for name in names]


def _template(name: str, title: str) -> Listed:
    """Its opening comment says what it is, and what it is for. No log holds a comment."""
    comment = read_text(locate(name)).partition("\n\n")[0]
    about = _FIRST_SENTENCE.match(" ".join(comment.replace("#", "").split()))
    purpose = _PURPOSE.search(comment)
    return Listed(name, title, about[0] if about else "", purpose[1] if purpose else _USUAL_PURPOSE)
