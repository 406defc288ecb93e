"""Finding what can be played, but is hardly meant."""
