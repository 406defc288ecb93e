"""Warnings about scripts that are valid, but most likely mistaken."""
