import pytest


@pytest.fixture
def few_charts(monkeypatch):
    """One or two of each kind, for a test that is not about them: they are most of a report's time."""
    monkeypatch.setattr("forklore.cli.web.shared.review._DICE", 1)
    monkeypatch.setattr("forklore.cli.web.shared.review._OWN_CHARTS", 1)
    monkeypatch.setattr("forklore.cli.web.reports.explanations._CHARTS", 1)
