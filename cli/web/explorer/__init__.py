"""The explorer: one campaign, read, forked and recorded in the browser."""
