"""For authors of rule systems: a test that catches a rule which is not deterministic."""

from collections.abc import Iterator
from itertools import islice, zip_longest

from loky import ProcessPoolExecutor

from forklore.events.envelope import Draft, Record
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.campaign.stored.snapshots import load_state, save_state
from forklore.sim.campaign.stored.steps import drafts_of
from forklore.sim.engine.core.world import evolve
from forklore.sim.engine.loading.scenario import Scenario
from forklore.sim.engine.play.game import Game


def assert_deterministic(scenario: Scenario, *, runs: int = 10, steps: int = 500) -> None:
    """Raise AssertionError, naming the event, if the same seed could give another history.

    It catches a rule that uses `random`, the clock, a global, `hash()` or a set's order, or that
    changes state in place or keeps any outside its events.
    """
    start = StartingPoint.of(scenario)
    here = [list(_watched(start, seed, steps)) for seed in range(runs)]
    for hash_seed in ("1", "2"):
        with ProcessPoolExecutor(1, env={"PYTHONHASHSEED": hash_seed}) as pool:
            # In reverse, so that a global which counts the runs shows too.
            there = [pool.submit(_played, start, seed, steps) for seed in reversed(range(runs))]
            for seed, drafts in enumerate(reversed(there)):
                _same(here[seed], drafts.result(), f"seed {seed} goes otherwise in another process")


def _played(start: StartingPoint, seed: int, steps: int) -> list[Draft]:
    game = start.game(seed)
    played = iter(lambda: None if game.ended else game.advance(), None)
    return [draft for step in islice(played, steps) for draft in drafts_of(step)]


def _watched(start: StartingPoint, seed: int, steps: int) -> Iterator[Draft]:
    """Each step is played twice: once live, and once from a snapshot of the world before it."""
    game = start.game(seed)
    rules = game.rules
    for _ in range(steps):
        if game.ended:
            return
        before, saved = game.world, save_state(rules, game.world, game.progress)
        try:
            hash(before)
        except TypeError as error:
            raise AssertionError(f"a system's state must be immutable: {error}") from None
        drafts = list(drafts_of(game.advance()))
        where = f"on day {before.day} of seed {seed}"
        world, progress = load_state(rules, saved)
        _same(
            drafts,
            list(drafts_of(Game(world, progress).advance())),
            f"a step {where} goes two ways",
        )
        for draft in drafts:
            world = evolve(world, rules.decoder.decode(Record(0, *draft, b"")))
        if world != game.world:
            raise AssertionError(
                f"{where}, the events do not rebuild the world; is a projection impure?"
            )
        yield from drafts


def _same(first: list[Draft], second: list[Draft], what: str) -> None:
    for pair in zip_longest(first, second):
        if pair[0] != pair[1]:
            a, b = (f"{draft.type} {draft.data}" if draft else "nothing" for draft in pair)
            raise AssertionError(f"{what}: first {a}, then {b}. Get all chance from the step.")
