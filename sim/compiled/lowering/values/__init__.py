"""Lowering what has a value: operators, facts, lists and selections."""
