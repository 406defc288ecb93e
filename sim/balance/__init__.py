"""The balance gate: bands, baselines, and searching for settings that pass."""
