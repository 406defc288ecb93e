"""A baseline: how a scenario played on a fixed set of seeds. docs/how-to/balance.md has its format."""

import base64
import json
import zlib
from functools import lru_cache
from hashlib import blake2b
from importlib.metadata import version
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen, validators
from cattrs import Converter

from forklore.events.atomic_write import write_whole
from forklore.events.codec import MISREAD
from forklore.events.databases import is_sqlite
from forklore.events.errors import ForkloreError
from forklore.events.json_text import from_json, to_json
from forklore.events.values import thaw
from forklore.sim.analysis.jackpots.jackpots import FAR
from forklore.sim.analysis.statistics.tally import Column, Tally
from forklore.sim.balance.check.variants import Variant
from forklore.sim.campaign.stored.steps import drafts_of
from forklore.sim.engine.chance.answers import ANSWER_TYPES
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.config.versions import FIRST, LANGUAGE, LATEST, Languages
from forklore.sim.engine.loading.inheritance.templates import TEMPLATES, Templates
from forklore.sim.engine.loading.measures.quotients import parts_of
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of
from forklore.sim.engine.play.game import Game
from forklore.sim.systems.plugins import fingerprint

FORMAT = 1
DIGESTED_RUNS = 32
MAX_RUNS = 1_000_000

_DIGESTED_DAYS = 1000
_DIGEST_BYTES = 3
# A day's digest is of what happened, so that odds and bookkeeping alone change nothing.
_NOT_DIGESTED = (*ANSWER_TYPES, "schedule.advanced")
_MISCOUNTED = "its packed values are not one for each run"


_converter = Converter(detailed_validation=False, omit_if_default=True)
_converter.register_unstructure_hook(bytes, lambda raw: base64.b64encode(raw).decode())
_converter.register_structure_hook(bytes, lambda text, _: base64.b64decode(text, validate=True))
_converter.register_unstructure_hook_func(lambda kind: kind == Column, lambda one: _pack(one))
_converter.register_structure_hook_func(lambda kind: kind == Column, lambda text, _: _unpack(text))


@_converter.register_structure_hook
def _whole(value: Any, _: type) -> int:
    """Left to itself, cattrs would read 1.5 or true as 1."""
    if type(value) is not int:
        raise ValueError(f"it has {value!r:.20} where a whole number belongs")
    return value


@frozen(eq=False, kw_only=True)
class Baseline:
    """Its fields are the file's, in order. `summaries` are only for whoever reads a diff of it."""

    format: int
    release: str | None = None
    seed: int
    runs: int = field(validator=[validators.gt(0), validators.le(MAX_RUNS)])
    summaries: Any = None
    settings: dict[str, Any]
    language: int = FIRST
    code: str | None = None
    values: dict[str, Column]
    parts: dict[str, Column] = field(factory=dict)
    digests: list[bytes]

    def __attrs_post_init__(self) -> None:
        if any(len(column) != self.runs for column in (self.values | self.parts).values()):
            raise ValueError(_MISCOUNTED)

    @classmethod
    def of(cls, variant: Variant, runs: int) -> Self:
        if runs > MAX_RUNS:
            raise ForkloreError(f"a baseline is limited to {MAX_RUNS:,} runs")
        values = {metric: variant.column(metric, runs) for metric in variant.metrics}
        seeds = map(variant.batch.seed_of, range(min(runs, DIGESTED_RUNS)))
        return cls(
            format=FORMAT,
            release=version("forklore"),
            seed=variant.batch.seed,
            runs=runs,
            summaries={name: _summary(Tally.of(column)) for name, column in values.items()},
            settings=game_settings(variant.scenario),
            language=LATEST,
            code=users_code(variant.scenario),
            values=values,
            parts=_parts(variant, runs),
            digests=[day_digests(variant.scenario, seed) for seed in seeds],
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        if is_sqlite(path):
            raise ForkloreError(f"{path} is a database, where a baseline is needed")
        try:
            raw = path.read_bytes()
            data = from_json(raw.decode(json.detect_encoding(raw)))
            if (written := _converter.structure(data["format"], int)) > FORMAT:
                raise ForkloreError(
                    f"{path} has format {written}, and this Forklore reads up to {FORMAT}; upgrade it"
                )
            baseline = _converter.structure(data, cls)
        except OSError as error:
            raise ForkloreError(f"{path}: {error.strerror}") from None
        except (*MISREAD, zlib.error) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ForkloreError(
                f"{path} is not a readable baseline ({cause})", hint="--update writes it anew"
            ) from None
        return evolve(baseline, digests=baseline.digests[: baseline.runs])

    def write(self, path: Path) -> None:
        write_whole(path, f"{to_json(_converter.unstructure(self), indent=2)}\n")

    def has_the_code_of(self, scenario: Scenario) -> bool:
        return self.release == version("forklore") and self.code == users_code(scenario)

    def scenario(self, today: Scenario) -> Scenario | None:
        """Its own settings under today's rules, unless those refuse them."""
        settings = self.settings | Languages.all(self.language).as_tables
        try:
            return Scenario(today.name, Rulebook(settings, rules_of(today).catalogue))
        except InvalidScenario:
            return None

    def is_repeated_by(self, variant: Variant, runs: int) -> bool:
        """Whether the first so many runs, and all those in a tail, end as they did."""
        shared = [metric for metric in variant.metrics if metric in self.values]
        then = np.array([self.values[metric] for metric in shared])
        now = np.array([variant.column(metric, runs) for metric in shared])
        is_alike = np.array_equal(then[:, :runs], now, equal_nan=True) and all(
            np.array_equal(self.parts[name][:runs], column, equal_nan=True)
            for name, column in _parts(variant, runs).items()
            if name in self.parts
        )
        return is_alike and all(
            np.array_equal(then[:, run], variant.row(run, shared), equal_nan=True)
            for run in sorted({run for column in then for run in _tail(column) if run >= runs})
        )

    def departure(self, run: int, scenario: Scenario, seed: int) -> int | None:
        """The first day on which a digested run goes otherwise than it did, if there is one."""
        then, now = _days(self.digests[run]), _days(day_digests(scenario, seed))
        return next((day for day, (a, b) in enumerate(zip_longest(then, now), 1) if a != b), None)


def _parts(variant: Variant, runs: int) -> dict[str, Column]:
    return {
        name: column
        for quotient, terms in variant.quotients.items()
        for name, column in zip(
            parts_of(quotient, terms), variant.parts(quotient, runs).T, strict=True
        )
    }


def require_written(path: Path) -> None:
    if not path.exists():
        raise ForkloreError(f"{path}: there is no baseline", hint="write one with --update")


def game_settings(scenario: Scenario) -> dict[str, Any]:
    """The settings less the checks and variants, and the templates that only those name."""
    tables = rules_of(scenario).data.items()
    game = {key: thaw(one) for key, one in tables if key not in ("balance", "variants", LANGUAGE)}
    if not rules_of(scenario).templates.used:
        return game
    return {key: one for key, one in game.items() if key != TEMPLATES} | Templates(game).to_store()


def users_code(scenario: Scenario) -> str | None:
    """A fingerprint of the rules' code, if any of it is the user's own."""
    code = fingerprint(rules_of(scenario).systems)
    return None if code == fingerprint([]) else code


@lru_cache(maxsize=2 * DIGESTED_RUNS)
def day_digests(scenario: Scenario, seed: int) -> bytes:
    """Each metric that has drifted asks about the same runs."""
    game = Game.new(rules_of(scenario), seed)
    game.begin(scenario.name)
    days: dict[int, Any] = {}
    while not game.ended and game.step.day <= _DIGESTED_DAYS:
        for draft in drafts_of(game.advance()):
            digest = days.setdefault(draft.day, blake2b(digest_size=_DIGEST_BYTES))
            if draft.type not in _NOT_DIGESTED:
                digest.update(f"{draft.type} {draft.data}".encode())
    return b"".join(digest.digest() for digest in days.values())


def is_rate(tally: Tally) -> bool:
    return all(0 <= value <= 1 for value in tally.counts)


def _tail(column: Column) -> list[int]:
    """The runs so far out that a change to them alone could move the mean."""
    tally = Tally.of(column)
    if is_rate(tally):
        return []
    runs: list[int] = np.flatnonzero(abs(column - tally.mean) > FAR * tally.sd).tolist()
    return runs


def _days(digests: bytes) -> list[bytes]:
    return [digests[at : at + _DIGEST_BYTES] for at in range(0, len(digests), _DIGEST_BYTES)]


def _summary(tally: Tally) -> dict[str, float] | None:
    if not tally.runs:
        return None
    figures = {"mean": tally.mean, "sd": tally.sd} | {
        f"p{p}": tally.percentile(p) for p in (5, 50, 95)
    }
    return {name: float(f"{figure:.6g}") for name, figure in figures.items()}


def _pack(column: Column) -> str:
    # With each byte position together, the runs of zeros in small numbers compress away.
    planes = column.astype("<f8").view(np.uint8).reshape(-1, 8).T
    return base64.b64encode(zlib.compress(planes.tobytes(), 9)).decode()


def _unpack(text: str) -> Column:
    inflater = zlib.decompressobj()
    raw = inflater.decompress(base64.b64decode(text, validate=True), 8 * MAX_RUNS + 1)
    if len(raw) % 8 or not inflater.eof:
        raise ValueError(_MISCOUNTED)
    return np.frombuffer(raw, np.uint8).reshape(8, -1).T.copy().view("<f8").ravel()
