"""The rules that a scenario writes for itself: formulas, scripts and entries.

Text goes through `parse/` to a syntax tree, and through `check/`, with `warn/`, to the form in
`typed/`. `interpret/` plays that form, and `sim/compiled/lowering/` compiles it. `formulas.py` and
`scripts.py` are the kinds of setting that drive these stages.
"""
