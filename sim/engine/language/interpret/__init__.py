"""The interpreter, which plays the typed form."""

# Each of these adds its kinds of node to `expressions.evaluator`.
from forklore.sim.engine.language.interpret import calls, rolls, selections

__all__ = ["calls", "rolls", "selections"]
