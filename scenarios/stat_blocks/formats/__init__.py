"""The readers of stat blocks. `kinds.py` is their table."""
