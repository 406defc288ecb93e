"""Solving a long or endless game as a Markov chain."""
