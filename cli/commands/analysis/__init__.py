"""Commands that measure a game over many runs, or exactly."""
