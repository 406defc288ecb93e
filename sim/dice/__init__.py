"""Dice notation: one syntax tree, rolled or evaluated exactly."""
