"""Collects scenario files as tests, so that `pytest` is the balance gate.

A TOML file is collected if it has a `[balance]` table or a baseline. pytest loads this module in
every project, so it imports nothing heavy until it has found one.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from forklore import scenarios, sim
from forklore.events.errors import ForkloreError

_BALANCE = re.compile(rb"^\W*\[\s*balance\s*[.\]]", re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("forklore")
    group.addoption("--forklore-update", action="store_true", help="write the baselines anew")
    group.addoption(
        "--forklore-require-baseline", action="store_true", help="a missing one is an error"
    )
    group.addoption("--forklore-runs", type=int, default=10_000, help="the most runs for a band")
    group.addoption(
        "--forklore-rules", action="append", default=[], help="a rule system's Python file"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".toml":
        return None
    # Without its zero bytes, UTF-16 is searched like any other text.
    has_checks = _BALANCE.search(file_path.read_bytes().replace(b"\0", b""))
    if has_checks or file_path.with_suffix(".baseline.json").exists():
        return ScenarioFile.from_parent(parent, path=file_path)
    return None


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield BalanceItem.from_parent(self, name="balance")


class BalanceItem(pytest.Item):
    """One test for the whole file, since its checks share their runs and their error rate."""

    def runtest(self) -> None:
        from forklore.cli import verdicts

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
