"""Commands for a real table: recording what happened there, and looking back on it."""
