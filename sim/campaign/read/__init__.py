"""Reading a campaign: replay, why, log, show, diff and recap."""
