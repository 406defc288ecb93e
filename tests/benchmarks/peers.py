"""The same work, done with other tools, in the way that their own manuals show."""

import random

import mesa
import simpy
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event


class Table(Aggregate):
    def __init__(self):
        self.sum = 0

    @event("Rolled")
    def rolled(self, actor, purpose, source, expression, total, faces, dropped, rerolled):
        self.sum += total


def stored_tables(path):
    """SQLite at its default, full durability, as Forklore has it."""
    return Application(
        env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)}
    )


def loop(runs):
    rolls = 0
    for _ in range(runs):
        position = 3
        while 1 < position < 6:
            roll = random.randint(1, 6)
            position += (roll > position) - (roll < position)
            rolls += 1
    return rolls / runs


def with_simpy(runs):
    def tracker(clock):
        position = 3
        while 1 < position < 6:
            yield clock.timeout(1)
            roll = random.randint(1, 6)
            position += (roll > position) - (roll < position)

    days = 0
    for _ in range(runs):
        clock = simpy.Environment()
        clock.run(clock.process(tracker(clock)))
        days += clock.now
    return days / runs


class Tracker(mesa.Model):
    def __init__(self):
        super().__init__()
        self.position = 3

    def step(self):
        roll = self.random.randint(1, 6)
        self.position += (roll > self.position) - (roll < self.position)
        self.running = 1 < self.position < 6


def with_mesa(runs):
    steps = 0
    for _ in range(runs):
        model = Tracker()
        model.run_model()
        steps += model.steps
    return steps / runs
