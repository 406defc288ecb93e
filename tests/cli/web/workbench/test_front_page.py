"""Starting a campaign from the front page, and what it says of an import."""

import html
import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from forklore import scenarios, sim
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor.answers import begin
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.pages import home
from forklore.cli.web.workbench.tasks.upload import import_upload
from forklore.events import ForkloreError
from support.explorer import text_of

FILES = Path(__file__).parents[2] / "importers/files"


def test_a_campaign_starts_from_a_template_or_a_file_and_overwrites_none(here):
    (here / "mine.toml").write_text('title = "Mine"')
    games = ["template:d20-fight", "template:d20-fight", "file:mine.toml"]
    pages = [begin(Folder(here), Draft(form={"game": game}))["go"] for game in games]
    names = ["d20-fight-table", "d20-fight-table-2", "mine-table"]
    assert pages == [f"/campaigns/{name}.db/record" for name in names]
    with pytest.raises(ForkloreError, match="already exists"):
        begin(Folder(here), Draft(form={"game": games[2], "campaign": "mine-table"}))


def uploaded(folder, file, **form):
    sent = {}
    draft = Draft(str(file), form={"campaign": "c", **form})
    import_upload(Folder(folder), draft, SimpleNamespace(send=sent.update))
    return sent["parts"]["imported"]


def test_an_imports_buttons_lead_to_a_verdict(here):
    rows = (f"Vex,Attack,{n % 20 + 4},{n % 20 + 1}" for n in range(0, 280, 7))
    (file := here / "rolls.csv").write_text("\n".join(["Character,Type,Total,Wurf", *rows]))
    page, form = uploaded(here, file), {}
    for label in ("It is in “Wurf”", "None had advantage"):
        assert "verdict for 0 of 1" in page
        form |= json.loads(html.unescape(re.search(f'data-again="([^"]*)">{label}', page)[1]))
        page = uploaded(here, file, **form)
    assert "verdict for 1 of 1" in page
    assert sim.luck(here / "c.db").players[0].rolls == 40


@pytest.mark.parametrize("name", ["rolls.xlsx", "roll20.html", "chatlog.html", "foundry.txt"])
def test_an_import_names_no_flag_or_command(here, name):
    (here / name).write_bytes((FILES / name).read_bytes())
    said = text_of(uploaded(here, here / name))
    assert "Luck has a verdict" in said
    assert not re.search("--|forklore |`", said)


def test_each_built_in_is_offered_once_under_its_purpose(here):
    sections = home(Folder(here), {}).split('class="purpose"')[1:]
    fights, rules, campaigns, _ = (re.findall(r'template=([\w-]+)"', one) for one in sections)
    assert sorted([*fights[1:], *rules, *campaigns]) == sorted(scenarios.built_ins())
    assert (fights[0], rules[0]) == ("my-fight", "starter")
    assert "d20-fight" in fights
    assert "long-road" in campaigns
