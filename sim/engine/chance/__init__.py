"""Randomness: keyed luck, a rule's requests for rolls, cards and choices, and their answers."""
