"""The search for a better strategy."""
