"""The manual's examples run, and it leaves nothing out."""

import re
import runpy
from pathlib import Path

import pytest
from sqlite_utils import Database

from forklore import events, scenarios, sim
from forklore.cli.app import COMMANDS, command_name
from forklore.sim.engine.kit import DayReset
from forklore.sim.systems import BUILT_IN, plugins
from forklore.sim.systems.blocks.rules.subjects import fields_of

ROOT = Path(__file__).parent.parent
PAGES = {
    str(path.relative_to(ROOT)): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
QUESTION = re.compile(r"^```sql\n-- (\S+)\n([^`]*)```\n\n((?:\|.*\n)+)", re.MULTILINE)


@pytest.mark.parametrize(
    "page",
    [
        page
        for page, text in PAGES.items()
        if "```console" in text or page == "docs/reference/python.md"
    ],
)
def test_a_pages_examples_run_and_print_what_it_shows(page, forklore, here):
    for language, file, body in BLOCK.findall(PAGES[page]):
        if file:
            (here / file).write_text(body, encoding="utf-8")
        if language == "python" and file.startswith(("test_", "example")):
            for name, test in runpy.run_path(file).items():
                if name.startswith("test_"):
                    test()
        for command in body.split("$ forklore ")[1:] if language == "console" else ():
            line, *shown = command.splitlines()
            code = line.partition("  # exits with ")[2]
            line = line.partition("  # ")[0]
            plugins._files.clear()
            printed = " ".join("".join(forklore(line, code=int(code or 0))).split())
            assert [text for text in shown if " ".join(text.split()) not in printed] == []
    for file, sql, table in QUESTION.findall(PAGES[page]):
        headers, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
        with Database(file) as db:
            answer = [{key: str(cell) for key, cell in row.items()} for row in db.query(sql)]
        assert answer == [dict(zip(headers, row, strict=True)) for row in rows]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / link if link else ROOT / page
        assert target.exists(), link
        assert not heading or heading in headings(target), f"{link}#{heading}"


def headings(page):
    found = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in found]


def test_each_question_in_sql_has_an_answer_to_test():
    assert len(QUESTION.findall(PAGES["docs/how-to/sql.md"])) == PAGES["docs/how-to/sql.md"].count(
        "```sql"
    )


def test_every_command_is_in_the_manual():
    assert [
        name
        for name in map(command_name, COMMANDS)
        if f"`{name}" not in PAGES["docs/reference/commands.md"]
    ] == []


@pytest.mark.parametrize("package", [events, scenarios, sim])
def test_every_public_name_exists_and_is_in_the_manual(package):
    assert [
        name
        for name in package.__all__
        if not getattr(package, name) or f"`{name}" not in PAGES["docs/reference/python.md"]
    ] == []


def test_every_system_and_built_in_is_in_the_manual():
    names = [
        *(f"[{name}" for name in BUILT_IN if name != "basics"),
        *(f"`{name}`" for name in scenarios.built_ins()),
    ]
    assert [name for name in names if name not in PAGES["docs/reference/scenarios.md"]] == []


@pytest.mark.parametrize("system", [*BUILT_IN][[*BUILT_IN].index("mutation") :])
def test_each_event_of_a_system_has_its_fields_in_the_manual(system):
    pages = (text for page, text in PAGES.items() if page.startswith("docs/reference/"))
    rows = [line for text in pages for line in text.splitlines() if line.startswith("| `")]
    for kind in set(BUILT_IN[system].events) - {DayReset}:
        own = [row for row in rows if row.startswith(f"| `{kind.event_type}`")]
        assert any(all(f"`{name}`" in row for name in fields_of(kind)) for row in own), kind
