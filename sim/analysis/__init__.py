"""Many campaigns at once: simulate, compare, solve, check, sweep and tune."""
