"""A creature as a template: `scripts.py` has each move, `turns.py` the choice among them."""
