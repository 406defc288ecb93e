import gc
import json
import os
import shlex
import signal
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from forklore.cli.app import main
from forklore.sim.systems import plugins
from support.campaigns import SLOW_TO_JUDGE

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# test_formats.py checks the kept scenarios, on copies.
collect_ignore_glob = ["promises/format_*", "promises/games"]


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty folder, as the current one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def forklore(here, capsys):
    """Runs a command line in this process, and insists on its exit code."""

    def run(line, *words, code=0):
        capsys.readouterr()
        returned = main([*shlex.split(line), *map(str, words)])
        out, err = capsys.readouterr()
        assert returned == code, out + err
        return Printed(out, err)

    return run


class Printed(NamedTuple):
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def inner_pytest(here):
    """Runs pytest in this process. Its fault handler would take the place of wasmtime's for good."""
    return lambda *flags: pytest.main(["-q", "--assert=plain", "-pno:faulthandler", *flags])


@pytest.fixture
def ctrl_c_works():
    """A shell ignores Ctrl-C for a script's background jobs, and a child would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(autouse=True)
def no_rule_files_linger():
    yield
    plugins._files.clear()


def pytest_configure(config):
    # As the command line does for itself.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)
    # Under pytest-xdist the cores are taken, so a batch starts workers only if it is told to.
    if hasattr(config, "workerinput"):
        os.environ["LOKY_MAX_CPU_COUNT"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """test_baselines.py fails in their place, if one of these plays differently."""
    for item in items:
        if item.path.suffix == ".toml" and item.path.stem in SLOW_TO_JUDGE:
            item.add_marker("calibration")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through every module and test again


def pytest_addoption(parser):
    parser.addoption("--torture", action="store_true", help="run tests/torture at its full size")


@pytest.fixture
def size(request):
    """`size(quick, full)` picks how much a torture test does."""
    return lambda quick, full: full if request.config.getoption("--torture") else quick
