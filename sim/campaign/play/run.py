"""Playing a campaign: a new one, or a stored one from where it stands."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path as FilePath

from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN, NOTHING, Store
from forklore.sim.campaign.results import Run
from forklore.sim.campaign.stored.timeline import Path, opened
from forklore.sim.campaign.stored.writer import LogWriter
from forklore.sim.engine.chance.luck import seed_or_fresh
from forklore.sim.engine.core.actions import Refused, RuleFailed
from forklore.sim.engine.core.clock import SeedChanged
from forklore.sim.engine.core.world import View
from forklore.sim.engine.loading.not_played import as_notes, not_played
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.engine.play.game import Game


def run(
    scenario: Scenario, *, seed: int | None = None, db: Path | None = None, overwrite: bool = False
) -> Run:
    """Play one campaign to its end. It is stored only if `db` names a file."""
    game = new_game(scenario, seed)
    if db is None:
        events = len(game.begin(scenario_name(scenario)).events)
        while not game.ended:
            events += len(game.advance().events)
        return Run._of(game, MAIN, events, _left_out(game))
    replaces = FilePath(db).exists()
    try:
        # A new file is saved as it goes, and can be resumed. An old one goes only for a whole one.
        with (
            Store.create(db, overwrite=overwrite) as store,
            store.transaction() if replaces else nullcontext(),
        ):
            writer = LogWriter(store, MAIN, NOTHING, game.rules)
            writer.add(game.begin(scenario_name(scenario)), game)
            _play_out(game, writer)
    except RuleFailed:
        if not replaces:
            FilePath(db).resolve().unlink(missing_ok=True)
        raise
    return Run._of(game, MAIN, writer.seq, _left_out(game))


def resume(
    db: Path,
    *,
    branch: str = MAIN,
    settings: Mapping[str, object] | None = None,
    seed: int | None = None,
) -> Run:
    """Play a stored campaign on to its end, after any change of settings or seed."""
    with opened(db, branch) as timeline:
        game = timeline.game(len(timeline.history))
        writer = LogWriter.at_end(timeline)
        notes = change_course(game, writer, settings, seed)
        if game.ended and not notes:
            return Run._of(
                game, branch, writer.seq, ["It had ended already, so nothing was played."]
            )
        require_horizon(game.step)
        _play_out(game, writer)
    return Run._of(game, branch, writer.seq, notes + _left_out(game))


def _left_out(game: Game) -> list[str]:
    return as_notes(not_played(game.rules))


def new_game(scenario: Scenario, seed: int | None) -> Game:
    rules = rules_of(scenario)
    seed = rules.top_level.seed if seed is None else seed
    return Game.new(rules, seed_or_fresh(seed))


def scenario_name(scenario: Scenario) -> str:
    """Without its folders, so that a log is the same wherever it was made."""
    return scenario.name.replace("\\", "/").rpartition("/")[2].removesuffix(".toml")


def change_course(
    game: Game, writer: LogWriter, settings: Mapping[str, object] | None, seed: int | None
) -> list[str]:
    """Record new settings and a new seed. What could have no effect is refused."""
    notes = []
    had_ended = game.ended
    if settings:
        where = f"event {writer.seq + 1}, on day {game.step.day}"
        writer.add(game.change_settings(settings), game)
        notes.append(f"The new settings apply from {where}.")
    if (settings or seed is not None) and had_ended and game.ended:
        raise Refused(
            "the campaign has ended by then, so the change could not apply",
            hint="fork at an earlier point, such as --at day:1",
        )
    if seed is not None:
        notes.append(f"The new seed applies from event {writer.seq + 1}, on day {game.step.day}.")
        writer.add(game.take(SeedChanged(seed)), game)
    return notes


def has_horizon(view: View) -> bool:
    top_level = Rulebook.of(view).top_level
    return bool(top_level.days or top_level.until or not view.clock.open_ended)


def require_horizon(view: View) -> None:
    if not has_horizon(view):
        raise ForkloreError(
            "the campaign has no horizon, so it would never end",
            hint="give it one with --set days=N or --set until=CONDITION",
        )


def _play_out(game: Game, writer: LogWriter) -> None:
    while not game.ended:
        writer.add(game.advance(), game)
        writer.commit_if_full()
    writer.commit()
