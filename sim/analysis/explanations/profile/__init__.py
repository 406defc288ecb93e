"""A profile of a game: who does what, and where its counters go. `profile.py` is the way in."""
