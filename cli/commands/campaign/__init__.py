"""Commands that play, read, fork and verify one stored campaign."""
