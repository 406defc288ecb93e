"""Bringing an uploaded file into one of the folder's campaigns."""

import os
import re
import tempfile
from pathlib import Path

from forklore.cli.importers.import_file import import_file
from forklore.cli.importers.merge.matches import Answer
from forklore.cli.importers.rows import Options
from forklore.cli.importers.sheets.one_roll import UNSAID
from forklore.cli.web.shared.html import render
from forklore.cli.web.shared.jobs import Reporter
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.tasks.verdict_offers import advice_on
from forklore.events.errors import ForkloreError, cause_of
from forklore.scenarios.formats.text import read_text
from forklore.sim.engine.config.assignments import assignments

LABELS = {
    "--scenario": "Rules",
    "--map": "Columns",
    "--die": "Die",
    "--dates dmy": "Day first",
    "--dates mdy": "Month first",
    "--straight": "No advantage",
    "--no-straight": "Advantage unknown",
    "--encoding": "Encoding",
    "--correction": "A correction",
    "--new-night": "Another night",
    "--with-chat": "Keep chat",
    "--with-whispers": "Keep whispers",
}
"""What the form calls each flag that an import's messages may name."""

_ANSWERS: dict[str, Answer] = {"correction": "correction", "new": "new"}


def import_upload(folder: Folder, draft: Draft, job: Reporter) -> None:
    """The draft's `name` is the upload's path, in a scratch folder."""
    file, db, rules = Path(draft.name), folder.campaign(draft["campaign"]), draft["rules"]

    def for_the_page(message: str) -> str:
        message = cause_of(message)
        for place in (file.parent, folder.path):
            message = message.replace(f"{place}{os.sep}", "")
        return re.sub(rf"({'|'.join(LABELS)})\b", lambda flag: f"“{LABELS[flag[0]]}”", message)

    scenario = Draft(rules, read_text(folder.scenario(rules))).scenario(folder) if rules else None
    tempfile.tempdir = str(file.parent)  # a zip is unpacked inside the folder, too
    try:
        account = import_file(
            file, db, _choices(draft), answer=_ANSWERS.get(draft["answer"]), scenario=scenario
        )
    except ForkloreError as error:
        raise ForkloreError(for_the_page(error.cause)) from None
    finally:
        tempfile.tempdir = None
    remarks = [for_the_page(remark) for remark in account.remarks() if UNSAID not in remark]
    page = render(
        "workbench/panels/imported",
        headline=account.headline(db.name),
        advice=list(advice_on(db, account, draft["columns"])),
        remarks=remarks,
        db=db.name,
    )
    job.send(parts={"imported": page})


def _choices(draft: Draft) -> Options:
    """What is left empty is as it was the last time."""
    if not re.fullmatch("|[2-9]|[1-9][0-9]{1,5}", draft["die"]):
        raise ForkloreError("a die has a whole number of sides, from 2 up")
    return Options(
        columns=assignments(filter(str.strip, draft["columns"].split(","))),
        die=int(draft["die"]) if draft["die"] else None,
        straight={"yes": True, "no": False}.get(draft["straight"]),
        dates="dmy" if draft["dates"] == "dmy" else "mdy" if draft["dates"] else None,
        chat=bool(draft["chat"] or draft["whispers"]) or None,
        whispers=bool(draft["whispers"]) or None,
        encoding=draft["encoding"] or None,
    )
