"""Answers to the editor's quick requests: to check, help, save, or begin a campaign."""

import os
from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from forklore import scenarios, sim
from forklore.cli.summaries.words import Words
from forklore.cli.web.shared.html import explorer_of, render
from forklore.cli.web.workbench import drafts
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor import problems, vocabulary
from forklore.cli.web.workbench.editor.included import files_of, listed, stamp
from forklore.cli.web.workbench.editor.manual import examples, sections
from forklore.cli.web.workbench.editor.recipes import with_recipe
from forklore.cli.web.workbench.edits import is_rewritten, with_band
from forklore.cli.web.workbench.folder import Folder, version
from forklore.cli.web.workbench.forms import panels as forms
from forklore.cli.web.workbench.forms.game import Game
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.text import decode, read_text
from forklore.scenarios.sources import locate
from forklore.scenarios.tables import table_files
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.statistics.limits import yes_or_no
from forklore.sim.engine.config.problems import InvalidScenario, Problem
from forklore.sim.engine.loading.scenario import rules_of

Answer: TypeAlias = dict[str, object]

_TEXTS = (".toml", ".csv", ".tsv", ".txt", ".md", ".json", ".html")


def read(folder: Folder, draft: Draft) -> Answer:
    """Its problems and its files and, if it can be played, its numbers and names."""
    files = files_of(folder, draft)
    always: Answer = {"files": listed(folder, files), "vocabulary": vocabulary.of_language()}
    try:
        loaded = drafts.read(folder, draft.name, draft.text)
    except InvalidScenario as error:
        found = [problems.listed(folder, one) for one in error.problems]
        unreadable = list(problems.unreadable(folder, files))
        return always | {"playable": False, "problems": unreadable or found}
    scenario, included = loaded.scenario, loaded.included
    described, words = scenarios.describe(scenario), Words(rules_of(scenario).start)
    texts = [one.path for one in included.sources[:-1] if one.text]
    warnings = [*loaded.warnings, *chain(*loaded.of_unused(only_own=True))]
    warnings += _guessed_encodings(
        folder, draft, [*texts, *table_files(included.data, folder.path)]
    )
    return always | {
        "playable": True,
        "problems": [problems.listed(folder, one, "warning") for one in warnings],
        "vocabulary": vocabulary.of_language() | vocabulary.of_scenario(described),
        "parts": {
            "names": render("workbench/panels/names", described=described),
            **forms.parts(Game(folder, draft.name, draft.text), scenario, described),
        },
        "metrics": {name: words.metric_name(name) for name in described.metrics},
        "main": StartingPoint.of(scenario).main_metric(None),
    }


def _guessed_encodings(folder: Folder, draft: Draft, tables: list[Path]) -> list[Problem]:
    notes = [decode(path).note for path in tables]
    with suppress(ForkloreError):  # it may not have been saved yet
        notes.append(decode(folder.scenario(draft.name)).note)
    return [Problem("", note.removeprefix(f"{folder.path}{os.sep}")) for note in notes if note]


def included(folder: Folder, draft: Draft) -> Answer:
    """One of the files that it reads. Only a scenario in the folder itself has a page to edit it on."""
    if not (path := files_of(folder, draft).get(draft.form.get("file", ""))):
        raise ForkloreError("The rules no longer read that file.")
    if path.suffix.lower() not in _TEXTS:
        raise ForkloreError("Open it in the program that made it.")
    return {"text": read_text(path), "editable": path in folder.scenarios()}


def changed(folder: Folder, draft: Draft) -> Answer:
    """Of the files in the form, those that no longer have the stamp given there."""
    stamps = {name: stamp(folder, name) for name in draft.form}
    return {"changed": {name: now for name, now in stamps.items() if now != draft.form[name]}}


def manual(_: Folder, __: Draft) -> Answer:
    return {"parts": {"manual": render("workbench/panels/manual", pages=sections())}}


def recipe(folder: Folder, draft: Draft) -> Answer:
    if not (example := examples().get(draft["recipe"])):
        raise ForkloreError("That recipe has changed; load this page again.")
    return with_recipe(folder, draft, example)._asdict()


def keep(_: Folder, draft: Draft) -> Answer:
    return {"text": draft.as_tried()}


def retyped(_: Folder, draft: Draft) -> Answer:
    """What is being tried, and has been written otherwise since the text was as `before`."""
    old, new = map(drafts.parsed, (draft["before"], draft.text))
    return {"places": [place for place in draft.tried if is_rewritten(place, old, new)]}


def pinned(_: Folder, draft: Draft) -> Answer:
    lines = unified_diff(draft.pinned.splitlines(), draft.as_tried().splitlines(), n=2)
    page = render("workbench/panels/pinned", changes=list(lines)[3:], text=draft.pinned)
    return {"parts": {"pinned": page}}


def band(folder: Folder, draft: Draft) -> Answer:
    """It is about the game on screen, so it keeps the numbers that are being tried."""
    metric = draft["metric"]
    is_chance = metric in yes_or_no(rules_of(draft.scenario(folder)).start)
    text = with_band(draft.as_tried(), metric, draft["min"], draft["max"], draft["stat"], is_chance)
    drafts.read(folder, draft.name, text)
    return {"text": text}


def load(folder: Folder, draft: Draft) -> Answer:
    text = read_text(folder.scenario(draft.name))
    return {"text": text, "version": version(text)}


def save(folder: Folder, draft: Draft) -> Answer:
    return {"version": folder.save(draft.name, draft.text, over=draft["version"])}


def explore(folder: Folder, draft: Draft) -> Answer:
    """Keep the campaign of one seed."""
    name = folder.unused(f"{Path(draft.name).stem}-story", ".db")
    sim.run(draft.scenario(folder), seed=draft.seed, db=folder.file(name))
    return {"go": explorer_of(name)}


def start(folder: Folder, draft: Draft) -> Answer:
    """Open a campaign for a real table."""
    db = folder.campaign(draft["campaign"])
    if db.exists():
        raise ForkloreError(f"{db.name} already exists; choose another name")
    sim.start(draft.scenario(folder), db)
    return {"go": f"{explorer_of(db.name)}record"}


def begin(folder: Folder, draft: Draft) -> Answer:
    """`start`, from the front page: with a saved game or a template, and perhaps no name."""
    kind, _, name = draft["game"].partition(":")
    if kind == "template" and name not in scenarios.built_ins():
        raise ForkloreError(f"there is no template '{name}'")
    text = read_text(locate(name) if kind == "template" else folder.scenario(name))
    campaign = draft["campaign"] or folder.unused(f"{Path(name).stem}-table", ".db")
    return start(folder, Draft(name, text, form={"campaign": campaign}))


REQUESTS: dict[str, Callable[[Folder, Draft], Answer]] = {
    question.__name__: question
    for question in (
        read,
        included,
        changed,
        manual,
        recipe,
        keep,
        retyped,
        pinned,
        band,
        load,
        save,
        explore,
        start,
        begin,
    )
}
