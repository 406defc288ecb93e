"""Checking that a campaign is whole, and follows from its rules."""
