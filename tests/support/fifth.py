"""Small games that include the built-in `5e`."""

from pathlib import Path

from forklore.scenarios.files import from_text


def game(toml, changes=None):
    loaded = from_text(f'include = ["5e"]\n{toml}', "fifth", Path("fifth.toml"), changes or {})
    assert not loaded.warnings, loaded.warnings
    return loaded.scenario
