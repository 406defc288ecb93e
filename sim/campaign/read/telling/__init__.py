"""Telling what scripts did as a person would: who did what to whom, and how it went."""
