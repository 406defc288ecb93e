"""Playing and recording a campaign: run, start, record, play, undo and amend."""
