"""Collects scenario files as tests, so that `pytest` is the balance gate.

A TOML file is collected if it is a scenario with checks, or has a baseline. pytest loads this module in
every project, so it imports nothing heavy until a file mentions balance or includes others.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from forklore import scenarios, sim
from forklore.events.errors import ForkloreError

_OPENS_BALANCE = re.compile(r"""^[\s\["']*balance["'\s]*[.\]=]""", re.MULTILINE)
_INCLUDES = re.compile(r"^\s*include\s*=", re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("forklore")
    group.addoption("--forklore-update", action="store_true", help="write the baselines anew")
    group.addoption(
        "--forklore-require-baseline", action="store_true", help="a missing one is an error"
    )
    group.addoption("--forklore-runs", type=int, help="the most runs for a check")
    group.addoption(
        "--forklore-rules", action="append", default=[], help="a rule system's Python file"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".toml":
        return None
    if file_path.with_suffix(".baseline.json").exists() or _has_checks(file_path):
        return ScenarioFile.from_parent(parent, path=file_path)
    return None


def _has_checks(path: Path) -> bool:
    """Other programs' files have `[balance]` too. A faulty scenario must fail, and not go unseen."""
    from forklore.scenarios.formats.text import read_text

    try:
        text = read_text(path)
    except ForkloreError:
        return False
    if "balance" not in text and not _INCLUDES.search(text):
        return False
    from forklore.scenarios.includes import Included
    from forklore.scenarios.sources import parse
    from forklore.sim.systems import BUILT_IN

    try:
        data = parse(path)
    except ForkloreError:
        return bool(_OPENS_BALANCE.search(text))
    with suppress(ForkloreError):
        data = Included(path, text).data
    match data.get("balance"):
        case None:
            return False
        case dict(checks) if any(map(_names_a_metric, [checks, *checks.values()])):
            return True
    return any(key in BUILT_IN or key in ("schedule", "metrics", "templates") for key in data)


def _names_a_metric(check: object) -> bool:
    return isinstance(check, dict) and not check.keys().isdisjoint({"metric", "metrics"})


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield BalanceItem.from_parent(self, name="balance")


class BalanceItem(pytest.Item):
    """One test for the whole file, since its checks share their runs and their error rate."""

    def runtest(self) -> None:
        from forklore.cli.summaries import verdicts

        option = self.config.getoption
        for file in option("--forklore-rules"):
            sim.load_rules(file)
        report = sim.check(
            scenarios.load(self.path),
            baseline=scenarios.baseline_of(self.path),
            update=option("--forklore-update"),
            require_baseline=option("--forklore-require-baseline"),
            runs=option("--forklore-runs"),
            # Under pytest-xdist the cores are taken already.
            workers=1 if hasattr(self.config, "workerinput") else None,
        )
        if report.verdict != "pass":
            details = verdicts.details(verdicts.Checked(report))
            pytest.fail("\n".join([report.verdict.upper(), *details]), pytrace=False)
        self.add_report_section("call", "notes", "\n".join(report.notes))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, ForkloreError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"balance of {self.path.name}"
