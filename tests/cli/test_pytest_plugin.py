"""Which TOML files pytest takes for scenarios."""

SCENARIOS = {
    "table": '[balance.pace]\nmetric = "days"\nmax = 5',
    "dotted": 'balance.pace = { metric = "days", max = 5 }',
    "inline": 'balance = { pace = { metric = "days", max = 5 } }',
    "quoted": '["balance".pace]\nmetric = "days"\nmax = 5',
    "misspelt": '[trackers.plan]\n[balance.pace]\nmetirc = "days"',
    "broken": '[balance.pace]\nmetric = "days',
}
OTHERS = {
    "config": '[balance]\ncurrency = "EUR"\n[balance.limits]\nmin = 0',
    "comment": "# [balance.pace]\n[trackers.plan]",
    "text": 'help = """\n[balance.pace]\n"""',
    "nested": "[tool.balance]\nmetric = true",
    "template": "# [balance]\nname = {{ name }}",
}


def test_only_scenarios_with_checks_are_collected_even_faulty_ones(here, capsys, inner_pytest):
    for name, text in (SCENARIOS | OTHERS).items():
        (here / f"{name}.toml").write_text(text)
    (here / "wide.toml").write_text(SCENARIOS["dotted"], encoding="utf-16")
    assert inner_pytest("--collect-only", "--capture=no") == 0
    listed = capsys.readouterr().out
    found = {line.partition(".")[0] for line in listed.splitlines() if "::" in line}
    assert found == {*SCENARIOS, "wide"}
