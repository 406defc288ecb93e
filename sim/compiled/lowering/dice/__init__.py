"""Lowering dice, as `sim/dice` rolls them."""
