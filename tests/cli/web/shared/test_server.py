"""What is served, and to whom."""

import re

import pytest

from forklore import sim
from forklore.cli.web.shared import server
from support.campaigns import scenario
from support.pages import fetch, in_process, in_thread


@pytest.fixture
def explorer(forklore, here, monkeypatch):
    """The address of what `forklore serve` would serve for one campaign."""
    sim.start(scenario(), "t.db", seed=1)
    served = []
    monkeypatch.setattr(server, "run", lambda routes, *_, **__: served.extend(routes))
    assert "Exploring t.db at http://127.0.0.1:" in forklore("serve t.db --port 0").out
    with in_thread(served) as address:
        yield address


def test_a_foreign_host_or_origin_is_refused(explorer):
    assert fetch(explorer, "GET", "/").status == 200
    assert fetch(explorer, "GET", "/", headers={"Host": "evil.example"}).status == 403
    for origin in ("http://evil.example", "null"):
        assert fetch(explorer, "POST", "/undo", headers={"Origin": origin}).status == 403


@pytest.mark.parametrize(
    "headers",
    [{"Host": "example.com"}, {"Origin": "http://example.com"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_another_site_can_save_nothing(workbench, folder, headers):
    assert fetch(workbench, "POST", "/ask/save", '{"name": "theirs.toml"}', headers).status == 403
    assert not (folder / "theirs.toml").exists()


@pytest.mark.parametrize(("text", "spare"), [("A%C3%B1%C3%A1;+1%2B1", 0), ("Añá;+1%2B1", 2**21)])
def test_a_posted_form_is_read_as_utf_8_escaped_or_not_at_any_size(explorer, text, spare):
    sim.fork("t.db", "table", stop=True)
    body = f"branch=&action=note&arg.text={text}&spare={'x' * spare}".encode()
    kind = {"Content-Type": "application/x-www-form-urlencoded"}
    assert fetch(explorer, "POST", "/record?branch=table", body, kind).status == 303
    *_, note = sim.log("t.db", branch="table", type="note")
    assert note.data["text"] == "Añá; 1+1"


def test_a_browser_may_keep_scripts_and_no_page(explorer):
    page = fetch(explorer, "GET", "/")
    assert page.headers["Cache-Control"] == "no-store"
    script = re.search(r'src="(.*?)"', page.text)[1]
    assert "immutable" in fetch(explorer, "GET", script).headers["Cache-Control"]
    assert fetch(explorer, "GET", "/static/earlier/explorer/main.js").status == 200


def test_the_workbenchs_jobs_run_no_file_of_its_folder(tmp_path):
    for module in ("loky", "random"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('a file in the folder was run')")
    with in_process(tmp_path) as (_, address):
        assert "13.8" in fetch(address, "POST", "/work/dice", '{"form": {"dice": "2d20kh"}}').text
