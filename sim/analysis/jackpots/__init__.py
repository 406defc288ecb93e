"""Outcomes so rare that no run met them, and so large that they would move a mean."""
