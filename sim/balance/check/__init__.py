"""The balance gate: bands, baselines and their verdicts."""
