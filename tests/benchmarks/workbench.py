"""How soon the workbench has new odds after a change, in CPU time. Run it with `make bench`."""

import tempfile
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from statistics import median

from measuring import row

from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor.answers import read
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.tasks.odds import forecast
from forklore.scenarios.sources import locate

SLIDING, TYPING = 0.12, 0.3
"""The page's own pauses, before it asks."""

CONSPIRACY = locate("conspiracy").read_text("utf-8")
FIGHT = files("forklore.cli.web.workbench.forms").joinpath("my-fight.toml").read_text("utf-8")
FIGHT += '\n[actions.cheer]\ndo = "counters.rounds += 0"\n'
GAMES = {
    "`conspiracy`": (CONSPIRACY, "counters.heat.start", "every(days = 20)", "every(days = 2{})"),
    "a fight": (FIGHT, "characters.fighter.level", "rounds += 0", "rounds += {}"),
}


class UntilOdds:
    def send(self, parts=(), **_):
        if "odds" in parts:
            raise CancelledError

    def stop_if_cancelled(self, *_):
        pass


def until_odds(folder, drafts, is_typed):
    """The median, with each draft new to the process. The first only warms it."""
    times = []
    for draft in drafts:
        began = time.process_time()
        assert not is_typed or read(folder, draft)["playable"]
        with suppress(CancelledError):
            forecast(folder, draft, UntilOdds())
        times.append(time.process_time() - began)
    return median(times[1:]) + (TYPING if is_typed else SLIDING)


if __name__ == "__main__":
    print("\n| Until new odds | Found | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as path:
        for name, (text, place, old, new) in GAMES.items():
            assert old in text
            slid = [Draft("a.toml", text, {place: str(n)}, text) for n in range(2, 6)]
            typed = [
                Draft("a.toml", text.replace(old, new.format(n)), {}, text) for n in range(2, 6)
            ]
            for what, drafts, target in (
                ("a slider on", slid, 1),
                ("a script's edit in", typed, 2),
            ):
                took = until_odds(Folder(Path(path)), drafts, drafts is typed)
                row(f"{what} {name}", f"{took:.2f} s", f"{target} s", met=took < target)
