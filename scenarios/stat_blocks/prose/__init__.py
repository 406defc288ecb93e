"""The one place that understands the prose of a stat block. `understand.py` is the way in."""
